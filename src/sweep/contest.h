#pragma once

#include <deque>
#include <functional>

#include "base/clock.h"
#include "sweep/output_checker.h"
#include "sweep/rounds.h"

namespace warpsweep {

struct ContestHooks {
  std::function<void(const std::vector<const Row*>&)> record = [](const auto& /*rows*/) {};
  std::function<void(double variants)> advance = [](double /*variants*/) {};
  std::function<void()> before_variant = [] {};
  std::function<bool()> has_time = [] { return true; };
  std::function<void(double variants)> expect = [](double /*variants*/) {};  // Beyond the planned ones.
  std::function<void(std::vector<Row*>)> before_final = [](const auto& /*eligible*/) {};
};

// Measures the variants of one problem: each is verified, then sampled in a cohort, and the contenders meet in a final.
class Contest {
 public:
  // `earlier` are rows from before a resume. Those that were finished are not measured again, but for the final.
  Contest(Session& session, const ProblemSpace& space, ContestHooks hooks, std::vector<Row> earlier = {});

  std::vector<Row> run();

 private:
  void remeasure();
  void follow_plan();
  void follow_guide();
  void run_cohort(const std::vector<std::int64_t>& variants);
  void verify_variant(std::int64_t variant);
  void sample_cohort();
  void record_candidates();
  void note_drift(const Candidate& control);
  void release_candidates();
  bool is_out_of_time() const;
  std::vector<Row*> all_rows();

  Session& session_;
  const ProblemSpace& space_;
  ContestHooks hooks_;
  OutputChecker checker_;
  Rounds rounds_;
  RaceLimits limits_ = session_.options.samples;
  std::map<std::int64_t, Row> rows_;
  std::map<std::int64_t, double> drift_;
  std::vector<std::int64_t> to_remeasure_;  // Of merged shards, and still to be measured again.
  std::deque<Candidate> candidates_;
  std::size_t cohorts_ = 0;
  double start_s_ = monotonic_s();
  std::optional<Candidate> control_;  // Sampled in every cohort, to show how the device's speed moves.
};

}  // namespace warpsweep
