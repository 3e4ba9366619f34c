#pragma once

#include "results/row.h"
#include "sweep/problem_space.h"

namespace warpsweep {

// Takes a problem's planned variants in their order, and then any finer shapes.
class Search {
 public:
  explicit Search(const ProblemSpace& space) : space_(space) {}

  // Empty once the space's planned variants all have rows, and no finer shape is worth trying.
  std::vector<std::int64_t> next_cohort(const std::map<std::int64_t, Row>& rows);

  // Whether the last cohort lies beyond the planned variants.
  bool is_refining() const { return is_refining_; }

 private:
  std::vector<std::int64_t> finer_shapes(const std::map<std::int64_t, Row>& rows) const;

  const ProblemSpace& space_;
  std::size_t next_ = 0;
  bool is_refining_ = false;
};

}  // namespace warpsweep
