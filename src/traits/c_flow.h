#pragma once

#include "c_code/outline.h"
#include "traits/flow.h"

namespace warpsweep::flow {

// Of a kernel in OpenCL C, with the functions that it calls put in their places. Throws InputError past its limits.
Flow flow_of(const c_code::Function& kernel, const c_code::Outline& outline);

// A call of a function that the source does not define.
Name call_built_in(Flow& flow, const std::string& function, const std::vector<Name>& arguments);

}  // namespace warpsweep::flow
