#pragma once

#include "commands/inspect/launch_bounds.h"
#include "commands/inspect/subject.h"
#include "process/compile_pool.h"

namespace warpsweep {

// Compiles for a live device, or for a named architecture with no card at all.
class Inspector {
 public:
  // Both throw InputError or NoDeviceError where nothing can compile such a source for it.
  Inspector(const occupancy::Target& target, const std::vector<Backend>& backends);
  Inspector(const std::string& wanted_device, const std::vector<Backend>& backends);

  const DeviceInfo& device() const { return device_; }
  bool is_live() const { return is_live_; }
  occupancy::Target target() const;  // Throws NoDeviceError for a device that the tables lack.

  CompilePool::Compiled compile(const Program& program);  // Throws RowFailure.

  // One query for each kernel of each variant. One that does not compile has its error.
  std::vector<BoundedQuery> queries(const SubjectRequest& request);

 private:
  bool uses_clang() const { return !is_live_ && device_.vendor == Vendor::amd; }

  DeviceInfo device_;
  bool is_live_;
  std::optional<occupancy::Target> target_;
  std::optional<CompilePool> pool_;
  std::map<std::string, CompilePool::Compiled> clang_results_;
};

}  // namespace warpsweep
