#pragma once

#include "study/model/study.h"

namespace warpsweep {

// Why the memory axis would time the same code under two names; nothing where it would not.
std::optional<std::string> memory_axis_flaw(const Study& study, const std::vector<Space>& memory);

}  // namespace warpsweep
