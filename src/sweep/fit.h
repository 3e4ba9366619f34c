#pragma once

#include "plan/device_info.h"
#include "plan/plan.h"

namespace warpsweep {

// Throws a `skipped` RowFailure where the device's stated limits rule the plan out, so nothing need be compiled.
void check_fit(const Plan& plan, const DeviceInfo& device);

// Why the work-group or the grid is too long along an axis; empty where neither is.
std::string axis_refusal(const Shape& work_group, const Shape& groups, const DeviceInfo& device);

}  // namespace warpsweep
