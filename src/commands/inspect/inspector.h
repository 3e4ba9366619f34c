#pragma once

#include "backends/table.h"
#include "commands/inspect/subject.h"
#include "occupancy/exploration.h"
#include "process/compile_pool.h"

namespace warpsweep {

// Compiles for a live device, or for a named architecture with no card at all.
class Inspector {
 public:
  // Both throw InputError or NoDeviceError where nothing can compile such a source for it.
  Inspector(const occupancy::Target& target, const std::vector<std::string>& backends);
  Inspector(const std::string& wanted_device, const std::vector<std::string>& backends);

  const DeviceInfo& device() const { return device_; }
  bool is_live() const { return !device_.id.empty(); }
  occupancy::Target target() const;  // Throws NoDeviceError for a device that the tables lack.

  CompilePool::Compiled compile(const Program& program);  // Throws RowFailure.

  // One query for each kernel of each variant. One that does not compile has its error.
  std::vector<occupancy::Query> queries(const SubjectRequest& request);

 private:
  DeviceInfo device_;
  std::optional<occupancy::Target> target_;
  CompilePool pool_;
};

}  // namespace warpsweep
