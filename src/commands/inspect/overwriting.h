#pragma once

#include <filesystem>

#include "commands/inspect/subject.h"

namespace warpsweep {

// Throws InputError where `output` is, or may be, the request's config or kernel, or a file that they read.
void refuse_to_overwrite_input(const std::filesystem::path& output, const SubjectRequest& request,
                               const DeviceInfo& device);

}  // namespace warpsweep
