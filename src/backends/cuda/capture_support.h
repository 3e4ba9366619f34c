#pragma once

#include <map>

#include "capture/recording.h"

// The main process's part in capturing a CUDA program.
namespace warpsweep::cuda {

constexpr const char* cupti_folder_variable = "WARPSWEEP_CAPTURE_CUPTI";

std::map<std::string, std::string> capture_environment(const std::string& library);
void complete_capture(const capture::RecordedLaunch& launch, const std::filesystem::path& folder);

}  // namespace warpsweep::cuda
