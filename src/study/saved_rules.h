#pragma once

#include <string>

#include "study/model/study.h"

namespace warpsweep {

// From the config that a result holds: a study whose recipes have only their `let`s, constraints and skips.
// It needs none of the config's files. Throws InputError.
Study read_saved_rules(const std::string& config_json, const std::string& where);

}  // namespace warpsweep
