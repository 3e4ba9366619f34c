// Chooses the constants that are worth a build. It needs no device and reads no file.
#pragma once

#include "constants/kernel_use.h"
#include "constants/named_constant.h"

namespace warpsweep::constants {

// A constant that may set a costly kernel's shape, or its work for each thread.
struct Lever {
  Constant constant;
  std::set<std::string> striding_kernels;  // Those with a loop that makes up for a smaller value.
  bool sizes_an_array = false;             // Outside the kernels.
  bool multiplies_an_index = false;        // Of a thread or a group.
};

// The likeliest first. `costly` names some of the kernels.
std::vector<Lever> find_levers(std::span<const SourceFile> files, const KernelUses& kernels,
                               const std::set<std::string>& costly);

}  // namespace warpsweep::constants
