#pragma once

#include <map>
#include <memory>

#include "backends/table.h"
#include "process/worker.h"

namespace warpsweep {

// Asks workers which devices there are, and each back end only when it is needed.
class DeviceFinder {
 public:
  explicit DeviceFinder(Wrapper wrapper = {}, Deadlines deadlines = {})
      : wrapper_(std::move(wrapper)), deadlines_(deadlines) {}

  DeviceList list_all();
  const std::vector<DeviceInfo>& devices_of(const std::string& backend);

  // `wanted` is empty for the best device, "all", a back end or an id. Throws InputError or NoDeviceError.
  std::vector<DeviceInfo> choose(const std::string& wanted, const std::vector<std::string>& backends);

  // The worker that listed the back end, whose driver has started already. Null after the first call.
  std::unique_ptr<Worker> take_worker(const std::string& backend) { return std::move(workers_[backend]); }
  void dismiss_workers() { workers_.clear(); }

  // What the back ends asked so far said was missing.
  std::vector<std::string> notes() const;
  std::vector<std::string> unserved() const;  // The part of that which is about cards that are there.

 private:
  void start(const std::string& backend);
  std::vector<DeviceInfo> twins_of(const DeviceInfo& device, const std::vector<std::string>& backends);
  std::vector<DeviceInfo> best_first(const std::vector<std::string>& backends, bool stops_at_a_gpu);

  Wrapper wrapper_;
  Deadlines deadlines_;
  std::map<std::string, std::unique_ptr<Worker>> workers_;
  std::map<std::string, DeviceList> lists_;
};

}  // namespace warpsweep
