#pragma once

#include <string>

namespace warpsweep::cuda {

// For the log of a failed compile: a line for each error in it that nvcc would not have given, with the cure.
std::string compile_hints(const std::string& log);

}  // namespace warpsweep::cuda
