#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "backends/seam/backend.h"

namespace warpsweep {

// In order of preference, where a card is reachable through several.
std::span<const Backend> all_backends();
std::vector<std::string> backend_names();

const Backend& backend_named(std::string_view name);  // Forgives case and spaces. Throws InputError.
inline const Backend& backend_of(const DeviceInfo& device) { return backend_named(device.backend); }
inline bool runs_ptx(const DeviceInfo& device) {
  return device.vendor == Vendor::nvidia && backend_of(device).takes_ptx;
}

std::vector<std::string> language_names();

// The first back end of the file's language, by its ending or else by a shader's content. Null where it is no kernel.
const Backend* backend_for_file(const std::filesystem::path& file);
std::string kernel_endings();  // For messages: ".a or .b for A, .c for C".

// Workers only. With the devices' toolchains, and with what other back ends know better.
DeviceList list_devices(const Backend& backend);

// Workers only. A graphics driver lowers the clock of a card that is mostly idle, so another back end holds it up.
std::unique_ptr<Device> open_device(const DeviceInfo& device, const std::set<AddressRange>& fixed_ranges);

}  // namespace warpsweep
