#pragma once

#include "commands/inspect/subject.h"
#include "study/source/host_macros.h"

namespace warpsweep {

// The names that a compiler misses in a kernel's file, so that they must come from the command line. None where there
// is no compiler to ask.
std::optional<std::vector<std::string>> undefined_names(const SubjectRequest& file, const HostMacros& given,
                                                        const std::string& backend);

}  // namespace warpsweep
