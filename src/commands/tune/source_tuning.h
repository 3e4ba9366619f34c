// Joins the tuning of a source's constants to that of shapes.
#pragma once

#include "commands/tune/tune.h"
#include "constants/constant_tuner.h"

namespace warpsweep {

// The constants of a kernel with less of the time are not worth their builds.
constexpr double least_costly_share = 0.05;

constants::TunerRequest constants_request(const TuneRequest& request, const std::vector<CapturedKernel>& kernels,
                                          const ProgramRuns& runs);

// The kernels show the patch's figures, unless their own edits save more.
void add_constants(Tuning& tuning, const constants::Findings& findings);

// Its lines of source were those of the copy.
void move_to_users_tree(Tuning& tuning, const constants::SourceTree& tree);

}  // namespace warpsweep
