#pragma once

#include <optional>

#include "study/config/json_node.h"
#include "study/model/study.h"

namespace warpsweep {

// Loads `file`, one path or one per back end, with the options and include folders of the config's `kernel`.
CodeSpec read_code(const JsonNode& file, const JsonNode& kernel, const Folder& folder);

}  // namespace warpsweep
