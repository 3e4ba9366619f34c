#pragma once

#include <nlohmann/json_fwd.hpp>

#include "capture/recording.h"
#include "process/device_finder.h"

namespace warpsweep {

// Makes a config of a saved launch whose files lie in `folder`, and returns its path, which is the folder's with .json.
// Adds the registers to a launch that lacks them. Throws InputError where there can be none.
std::filesystem::path write_captured_config(capture::RecordedLaunch& launch, const std::filesystem::path& folder,
                                            DeviceFinder& finder);

void write_config(const std::filesystem::path& path, const nlohmann::ordered_json& config);

// The device of the same name, or else the best one of the same back end.
DeviceInfo device_like(const capture::RecordedLaunch& launch, DeviceFinder& finder);

}  // namespace warpsweep
