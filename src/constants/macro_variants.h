// Other values for the macros of one kernel's source, each with a launch that may go with it. The host's code is not
// known, so these are guesses, and a replay sorts them out. It needs no device and reads no file.
#pragma once

#include <vector>

#include "capture/proposal.h"

namespace warpsweep::constants {

// For the launch `own`, whose shape is given. The nearest values come first. A macro that another kernel of the source
// uses is left alone. The first variant of a lower value keeps the launch. It is a control: if it is right too, the
// macro may be a capacity that other inputs need.
std::vector<capture::Proposal> macro_variants(const std::string& source, const std::string& options,
                                              const std::string& kernel, const capture::Geometry& own);

bool kernel_uses(const std::string& source, const std::string& kernel, const std::string& macro);

}  // namespace warpsweep::constants
