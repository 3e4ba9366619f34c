// find levers -> climb -> drop needless changes -> race against the unchanged program
#pragma once

#include "constants/findings.h"
#include "constants/workshop.h"
#include "sweep/progress.h"

namespace warpsweep::constants {

struct TunerRequest {
  std::vector<std::string> program;
  std::function<Descriptor()> input;  // For each run.
  std::uint64_t max_bytes = 0;

  std::set<std::string> costly_kernels;
  std::set<std::string> striding_kernels;
  std::vector<KnownOutput> outputs;
  double rtol = 0;

  std::size_t jobs = 1;
  std::size_t most_builds = 64;  // Of the climb.
  std::optional<double> time_budget_s;
  double least_build_timeout_s = 0;
  std::optional<double> run_timeout_s;
};

// The workshop's first copy has been run. `findings` holds what was known when this throws Interrupted or OutputError.
void tune_constants(Workshop& workshop, const TunerRequest& request, Progress& progress, Findings& findings);

}  // namespace warpsweep::constants
