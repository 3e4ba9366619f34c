#include "process/device_finder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace warpsweep {

void DeviceFinder::start(const std::string& backend) {
  if (lists_.contains(backend) || (workers_[backend] && workers_[backend]->is_alive())) return;
  workers_[backend] = std::make_unique<Worker>(deadlines_, wrapper_);
  workers_[backend]->send(protocol::ListDevices{backend});
}

const std::vector<DeviceInfo>& DeviceFinder::devices_of(const std::string& backend) {
  if (!lists_.contains(backend)) {
    try {
      lists_.emplace(backend, retrying([&] {
                       start(backend);
                       return std::get<DeviceList>(workers_[backend]->receive());
                     }));
    } catch (const RowFailure& failure) {
      lists_[backend].notes.push_back(fmt::format("{}: {}", backend, failure.what()));
    }
  }
  return lists_[backend].devices;
}

DeviceList DeviceFinder::list_all() {
  DeviceList all;
  for (const std::string& backend : backend_names()) start(backend);
  for (const std::string& backend : backend_names())
    std::ranges::copy(devices_of(backend), std::back_inserter(all.devices));
  all.notes = notes();
  return all;
}

std::vector<std::string> DeviceFinder::unserved() const {
  std::vector<std::string> all;
  for (const auto& [backend, list] : lists_) all.insert(all.end(), list.unserved.begin(), list.unserved.end());
  return all;
}

std::vector<std::string> DeviceFinder::notes() const {
  std::vector<std::string> all = unserved();
  for (const auto& [backend, list] : lists_) all.insert(all.end(), list.notes.begin(), list.notes.end());
  return all;
}

std::vector<DeviceInfo> DeviceFinder::best_first(const std::vector<std::string>& backends, bool stops_at_a_gpu) {
  std::vector<DeviceInfo> devices;
  for (const std::string& backend : backends) {
    std::ranges::copy(devices_of(backend), std::back_inserter(devices));
    if (stops_at_a_gpu && std::ranges::any_of(devices, &DeviceInfo::is_gpu)) break;
  }
  std::ranges::stable_sort(devices, std::greater{}, [](const DeviceInfo& device) {
    return std::tuple(device.is_gpu, !device.is_integrated, device.units * device.clock_mhz);
  });
  return devices;
}

// Only NVIDIA's drivers are sure to give a card one UUID. Of another vendor, each back end's best device stands in.
std::vector<DeviceInfo> DeviceFinder::twins_of(const DeviceInfo& device, const std::vector<std::string>& backends) {
  std::vector<DeviceInfo> twins;
  for (const std::string& backend : backends) {
    std::vector<DeviceInfo> alike = best_first({backend}, false);
    std::erase_if(
        alike, [&](const DeviceInfo& other) { return other.is_gpu != device.is_gpu || other.vendor != device.vendor; });
    if (const auto same = std::ranges::find(alike, device.uuid, &DeviceInfo::uuid); same != alike.end()) {
      twins.push_back(*same);
    } else if (!alike.empty() && device.vendor != Vendor::nvidia) {
      twins.push_back(alike.front());
    }
  }
  return twins;
}

std::vector<DeviceInfo> DeviceFinder::choose(const std::string& wanted, const std::vector<std::string>& backends) {
  const std::string id = lowercase(trimmed(wanted));
  const std::size_t colon = id.find(':');
  std::vector<std::string> asked = backends;
  if (id == "twins") {
    for (const std::string& backend : backends) start(backend);
    return twins_of(choose("", backends).front(), backends);
  }
  if (!id.empty() && id != "all") {
    const std::string backend = trimmed(id.substr(0, colon));
    if (std::ranges::count(backend_names(), backend) == 0)
      throw LocatedError("--device", unknown_name("device", backend, backend_names()));
    if (colon != std::string::npos &&
        (colon + 1 == id.size() || id.find_first_not_of("0123456789", colon + 1) != std::string::npos)) {
      throw InputError(fmt::format("--device: '{}' is not an id such as {}:0", wanted, backend));
    }
    if (std::ranges::find(backends, backend) == backends.end()) {
      throw NoDeviceError(fmt::format("the kernel has no source for {}; {}", backend,
                                      backend_named(backend).takes_portable_files
                                          ? "a .cl file runs there too if it includes warpsweep/portable.h"
                                          : "it runs on " + listed(backends, "or")));
    }
    asked = {backend};
  }
  std::vector<DeviceInfo> devices = best_first(asked, id != "all");
  if (colon != std::string::npos) std::erase_if(devices, [&](const DeviceInfo& device) { return device.id != id; });
  if (devices.empty()) {
    std::vector<std::string> lines = notes();
    lines.insert(lines.begin(), colon == std::string::npos
                                    ? "no device can run this"
                                    : fmt::format("there is no device {}; 'warpsweep devices' lists them", id));
    throw NoDeviceError(fmt::to_string(fmt::join(lines, "\n")));
  }
  if (id != "all") return {devices.front()};
  if (devices.front().is_gpu) std::erase_if(devices, [](const DeviceInfo& device) { return !device.is_gpu; });
  return devices;
}

}  // namespace warpsweep
