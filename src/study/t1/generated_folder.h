#pragma once

#include <filesystem>

namespace warpsweep {

// The cache's folder for generated data. What is put there stays for as long as this process lives.
std::filesystem::path generated_folder();

}  // namespace warpsweep
