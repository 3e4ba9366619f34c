#pragma once

#include <string>

namespace warpsweep::cuda {

// For the log of a failed compile: the cure for an error that nvcc would not have given. Empty where there is none.
std::string compile_hint(const std::string& log);

}  // namespace warpsweep::cuda
