#pragma once

#include <map>

#include "results/row.h"

namespace warpsweep {

// How the rows of one contest without a reference stand, so far. With a reference nobody votes.
struct Vote {
  std::map<std::int64_t, std::size_t> by_output;  // Each named by `agrees_with`. Not those that prove less than others.
  std::size_t voters = 0;
  std::int64_t leader = 0;
  std::size_t for_leader = 0;

  std::size_t against_leader() const { return voters - for_leader; }
  bool is_against(const Row& row) const { return row.check.agrees_with.value_or(leader) != leader; }
};

Vote count_votes(const std::vector<const Row*>& rows);

// For the rows of one contest without a reference: the output of more than half is right, and the rest are wrong.
// But it cannot outvote the baseline or the plainest variant: both outputs then stay in doubt.
// Returns the variant that first gave that output, if there is a majority.
std::optional<std::int64_t> settle_by_majority(const std::vector<Row*>& rows);

}  // namespace warpsweep
