#pragma once

#include "study/config/json_node.h"
#include "study/model/study.h"

namespace warpsweep {

// Checks one config and loads its kernel files. Throws a LocatedError.
Study read_study(const JsonNode& config, const std::string& default_name, const Folder& folder);

void check_config_version(const JsonNode& config);

}  // namespace warpsweep
