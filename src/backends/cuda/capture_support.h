#pragma once

#include "backends/seam/backend.h"

// The main process's part in capturing a CUDA program.
namespace warpsweep::cuda {

constexpr const char* cupti_folders_variable = "WARPSWEEP_CAPTURE_CUPTI";

std::vector<Setting> capture_environment(const std::string& library);
void complete_capture(const capture::RecordedLaunch& launch, const std::filesystem::path& folder);

}  // namespace warpsweep::cuda
