#pragma once

#include <filesystem>

#include "worker/support_kernels.h"

namespace warpsweep {

// Sends the buffer's data file to `to` in pieces, with zeros for row padding. Throws RowFailure.
void upload_file(Device& device, const Buffer& buffer, Memory& to);

// Writes the values at `from` as a .npy file. Throws OutputError.
void save_as_npy(Device& device, const Buffer& buffer, Memory& from, const std::filesystem::path& path);

}  // namespace warpsweep
