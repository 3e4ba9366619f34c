#pragma once

#include "study/model/recipe.h"

namespace warpsweep {

// Resolves the first variant of each of the first problems, and its reference, to find bad sizes and data files at
// little cost. Without a device, a study whose variants read one's facts is passed over. Returns warnings, and throws
// a LocatedError.
std::vector<std::string> dry_run(const Recipe& recipe, const std::optional<DeviceInfo>& device);

}  // namespace warpsweep
