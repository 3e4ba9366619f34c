#pragma once

#include "analysis/guide.h"
#include "results/row.h"
#include "sweep/problem_space.h"

namespace warpsweep {

// Enough to keep those compilers busy, with some more for while the card measures.
constexpr std::size_t proposals_ahead(std::size_t jobs) { return jobs + jobs / 8 + 2; }

// Proposes a problem's variants one by one, while earlier proposals are still being compiled and measured.
class GuidedSearch {
 public:
  using Rows = std::map<std::int64_t, Row>;

  GuidedSearch(const ProblemSpace& space, const SweepOptions& options);

  // Enough to have `room` proposals without rows. None once the planned variants are used up, or more would not pay.
  std::vector<std::int64_t> propose(const Rows& rows, std::size_t room);

  // How sure it is, where it stopped by itself. Otherwise empty.
  const std::string& stop_note() const { return stop_note_; }

 private:
  bool has_stalled(const std::vector<Trial>& trials);

  const ProblemSpace& space_;
  bool stops_early_;
  Guide guide_;
  std::set<std::int64_t> pending_;
  std::optional<std::size_t> best_point_;
  std::size_t rows_at_last_gain_ = 0;
  std::string stop_note_;
};

// Whether an earlier result can start the search.
bool shares_variants(const ProblemSpace& space, const Results& earlier);

}  // namespace warpsweep
