#pragma once

#include "analysis/guide.h"
#include "results/row.h"
#include "sweep/problem_space.h"

namespace warpsweep {

// Decides which variants of a problem come next.
class Search {
 public:
  Search(const ProblemSpace& space, const SweepOptions& options);

  // Empty once the space's planned variants all have rows, and no finer shape is worth trying.
  std::vector<std::int64_t> next_cohort(const std::map<std::int64_t, Row>& rows);

  // Whether what comes next depends on the times so far, so that it could not be compiled ahead.
  bool is_adaptive() const { return !features_.empty() || is_refining_; }
  bool is_refining() const { return is_refining_; }

 private:
  std::vector<std::int64_t> finer_shapes(const std::map<std::int64_t, Row>& rows) const;

  const ProblemSpace& space_;
  std::uint64_t seed_;
  std::vector<Features> features_;  // Of the chosen variants, where the search is guided.
  std::size_t next_ = 0;
  bool is_refining_ = false;
};

// Each axis as a number that orders its values, and the threads of the group.
std::vector<Features> features_of(const std::vector<const Variant*>& variants);

}  // namespace warpsweep
