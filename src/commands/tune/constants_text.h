// What `tune` and `report` say of the source's constants.
#pragma once

#include "commands/tune/tuning.h"
#include "report/page.h"

namespace warpsweep {

// The patch, or why there is none.
std::string constants_remark(const constants::Findings& findings);
void add_attempts(Page& page, const constants::Findings& findings);

}  // namespace warpsweep
