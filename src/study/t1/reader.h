#pragma once

#include "study/config/json_node.h"
#include "study/model/study.h"

namespace warpsweep {

// T1 is the autotuners' format for a tuning problem. docs/other-tools.md says what is honoured.
bool is_t1(const JsonNode& document);

// Throws a LocatedError that names the T1 file's own key.
Study read_t1_study(const JsonNode& document, const std::string& name, const Folder& folder);

}  // namespace warpsweep
