#pragma once

#include "study/config/json_node.h"
#include "study/model/study.h"

namespace warpsweep {

// Of a config that has the key "rivals".
Study read_rivals(const JsonNode& config, const std::string& name, const Folder& folder);

}  // namespace warpsweep
