#pragma once

#include "analysis/statistics.h"
#include "results/results.h"

namespace warpsweep {

enum class Change { same, faster, slower, broken, mended, untimed };
constexpr auto names_of(Change /*tag*/) {
  return std::array{"same", "faster", "slower", "broken", "mended", "untimed"};
}

// One variant in two runs. The ratio is the second's time over the first's.
struct RowChange {
  const Row* a = nullptr;
  const Row* b = nullptr;
  Change change = Change::same;
  std::optional<double> ratio;
  std::optional<Interval> interval;
  bool is_regression = false;
};

struct ProblemChange {
  std::vector<RowChange> rows;
  double threshold = 0;
  const Row* winner_a = nullptr;  // Among the rows that both runs have. Null unless each timed one.
  const Row* winner_b = nullptr;
  bool winner_changed = false;  // Neither run's winner is tied with the other's.
};

struct Comparison {
  std::vector<ProblemChange> problems;
  std::size_t only_in_a = 0;
  std::size_t only_in_b = 0;
  std::size_t regressions = 0;
  bool is_complete = true;  // Neither run was cut short.
  bool differs_in_timing = false;
};

// Matches rows by study, axes and cache state, and by device too where a run has several. The result points into
// both. Throws InputError where no row matches, or none says anything of speed.
Comparison compare(const Results& a, const Results& b, std::optional<double> threshold);

}  // namespace warpsweep
