#pragma once

#include <filesystem>

#include "plan/buffer.h"

namespace warpsweep {

// A fill from a .npy file, or from raw little-endian values, checked against the buffer. Throws InputError.
Fill fill_from_file(const std::filesystem::path& path, const Buffer& buffer);

}  // namespace warpsweep
