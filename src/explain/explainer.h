#pragma once

#include "analysis/bound.h"
#include "explain/ceilings.h"
#include "explain/counter_evidence.h"
#include "explain/demands.h"
#include "sweep/progress.h"

namespace warpsweep {

// Gives timed rows their limits, their bound and its explanation, from evidence alone.
class Explainer {
 public:
  Explainer(Session& session, Progress& progress);

  void explain(const ProblemSpace& space, std::vector<Row>& rows);

 private:
  struct Case {
    Row* row = nullptr;
    Job job;
    std::optional<Traffic> traffic;
    std::vector<Demand> demands;
    std::vector<Floor> floors;
    CounterEvidence counters;
    double launch_us = 0;
  };

  std::vector<Case> open_cases(const ProblemSpace& space, const std::vector<Row*>& rows);
  void hold_against_floors(Case& each);
  bool read_counters(Case& each, const std::vector<std::string>& names);
  void conclude(Case& each, double& experiments_left_s);
  double launch_floor_us(const Row& row, const Plan& plan);

  Session& session_;
  Progress& progress_;
  Ceilings ceilings_;
  bool counts_;
};

}  // namespace warpsweep
