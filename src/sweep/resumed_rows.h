#pragma once

#include "results/row.h"
#include "sweep/problem_space.h"
#include "sweep/session.h"

namespace warpsweep {

// Readies rows from before a resume, or from merged shards, for a contest on the card as it is now. It takes out, and
// returns the variants of, those to measure again: the contenders of each, unfinished rows, and the rows that only a
// shard's majority condemned.
std::vector<std::int64_t> take_rows_to_remeasure(Session& session, const ProblemSpace& space, std::vector<Row>& rows);

}  // namespace warpsweep
