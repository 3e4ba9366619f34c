#pragma once

#include <filesystem>

#include "base/clock.h"
#include "explain/case.h"
#include "sweep/problem_space.h"
#include "sweep/progress.h"

namespace warpsweep {

// Gives timed rows their limits, their bound and advice. It decides which evidence is worth its time.
class Explainer {
 public:
  // `evidence_file` gets a line for each row, unless it is empty.
  Explainer(Session& session, Progress& progress, std::filesystem::path evidence_file);

  void prepare(const ProblemSpace& space);  // Starts what is slow, so that it goes on during the contests.
  // Has the copies of the likely winners compiled while the final runs.
  void anticipate(const ProblemSpace& space, std::vector<Row*> timed);
  void explain(const ProblemSpace& space, std::vector<Row>& rows);

 private:
  std::vector<Case> open_cases(const ProblemSpace& space, const std::vector<Row*>& rows);
  void explain_batch(std::vector<Case>& cases);
  void read_counters(Case& each);
  void examine(std::vector<Case>& cases);
  void count(const std::vector<Case*>& queue);
  bool instrument(Case& each);
  void weigh_by_machine_code(const std::vector<Case*>& cases);
  bool has_time_for(const Case& each) const;
  double spent_s() const { return monotonic_s() - start_s_; }
  void conclude(Case& each);

  Session& session_;
  Progress& progress_;
  std::filesystem::path evidence_file_;
  Ceilings ceilings_;
  Instrumenter instrumenter_;
  Overstatement overstatement_;  // In the problem at hand.
  bool counts_;
  bool is_small_ = true;
  double spent_on_large_s_ = 0;
  double start_s_ = 0;
  double budget_s_ = 0;  // For the rows of one problem that the verdict does not speak of.
};

}  // namespace warpsweep
