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

  // Whether the last cohort lies beyond the planned variants.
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
