#pragma once

#include <map>
#include <set>
#include <string>

#include "backends/opencl/api.h"
#include "plan/device_info.h"

namespace warpsweep::opencl {

// Asks the compiler which built-in scalar or vector each of `types` is at the end of the source, which costs one more
// compile. Any other type is left out of the answer.
std::map<std::string, std::string> resolve_types(const std::set<std::string>& types, const cl::Program& program,
                                                 const std::string& options, const DeviceInfo& target);

}  // namespace warpsweep::opencl
