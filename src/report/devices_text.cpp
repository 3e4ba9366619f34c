#include "report/devices_text.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"
#include "report/page.h"

namespace warpsweep {
namespace {

std::string size_text(std::int64_t bytes) { return bytes > 0 ? format_bytes(static_cast<double>(bytes)) : "unknown"; }

std::string kind_of(const DeviceInfo& device) {
  if (!device.is_gpu) return "CPU";
  return device.is_integrated ? "integrated GPU" : "GPU";
}

std::string limits_text(const DeviceInfo& device) {
  std::vector<std::string> features;
  for (const auto& [name, has] : {std::pair{"fp16", device.has_fp16},
                                  {"fp64", device.has_fp64},
                                  {"texture", device.has_textures},
                                  {"pinned", device.has_pinned},
                                  {"managed", device.has_managed}}) {
    if (has) features.emplace_back(name);
  }
  return fmt::format(
      "{}{}{}; driver {}\ngroups of up to {} threads ({} at most) and {} of shared memory\n"
      "memory {}{}, largest buffer {}, cache {}, constant {}\nhas {}",
      device.units > 0 ? counted(device.units, "unit") : "units unknown",
      device.clock_mhz > 0 ? fmt::format(" at {} MHz", device.clock_mhz) : "",
      device.warp_size > 0 ? fmt::format(", warps of {}", device.warp_size) : "", device.driver, device.max_threads,
      device.max_work_group.text(), size_text(device.shared_bytes), size_text(device.memory_bytes),
      device.bus_gb_per_s > 0 ? fmt::format(" at {} GB/s", format_figure(device.bus_gb_per_s)) : "",
      size_text(device.max_buffer_bytes), size_text(device.cache_bytes), size_text(device.constant_bytes),
      features.empty() ? "no optional features" : listed(features));
}

}  // namespace

std::string devices_text(const DeviceList& list, bool has_color) {
  Page page(false, has_color);
  for (const DeviceInfo& device : list.devices) {
    page.heading(1, device.id,
                 fmt::format("{} ({})", device.name, trimmed(kind_of(device) + " " + device.architecture)));
    page.verbatim(limits_text(device) + (device.has_watchdog
                                             ? "\nit drives a display, whose watchdog stops a kernel after some seconds"
                                             : ""));
  }
  std::string text = list.devices.empty() ? "No device was found.\n" : page.text();
  for (const std::string& note : list.notes) text += "\n" + printable(note) + "\n";
  return text;
}

}  // namespace warpsweep
