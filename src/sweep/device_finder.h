#pragma once

#include <map>
#include <memory>

#include "process/worker.h"
#include "study/model/study.h"

namespace warpsweep {

// Asks workers which devices there are, and each back end only when it is needed.
class DeviceFinder {
 public:
  explicit DeviceFinder(Wrapper wrapper = {}, Deadlines deadlines = {})
      : wrapper_(std::move(wrapper)), deadlines_(deadlines) {}

  DeviceList list_all();

  // `wanted` is empty for the best device, "all", a back end or an id. Throws InputError or NoDeviceError.
  std::vector<DeviceInfo> choose(const std::string& wanted, const std::vector<Backend>& backends);
  std::vector<DeviceInfo> choose(const std::string& wanted, const Study& study);

  // The worker that listed the back end, whose driver has started already. Null after the first call.
  std::unique_ptr<Worker> take_worker(Backend backend) { return std::move(workers_[backend]); }
  void dismiss_workers() { workers_.clear(); }

  // What the back ends asked so far said was missing.
  std::vector<std::string> notes() const;

 private:
  void start(Backend backend);
  const std::vector<DeviceInfo>& devices_of(Backend backend);
  std::vector<DeviceInfo> best_first(const std::vector<Backend>& backends, bool stops_at_a_gpu);

  Wrapper wrapper_;
  Deadlines deadlines_;
  std::map<Backend, std::unique_ptr<Worker>> workers_;
  std::map<Backend, DeviceList> lists_;
};

}  // namespace warpsweep
