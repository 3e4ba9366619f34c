#include "commands/tune/triton_trials.h"

#include <algorithm>

#include "results/verdicts.h"

namespace warpsweep {
namespace {

void add_trials(capture::TrialTally& sum, capture::TritonConfig& config, const triton::Trials& trials) {
  sum.agreed += trials.tally.agreed;
  sum.differed += trials.tally.differed;
  sum.refused += trials.tally.refused;
  sum.own_ns += trials.tally.own_ns;
  sum.time_ns += trials.tally.time_ns;
  config.is_exact &= trials.is_exact;
  std::ranges::copy(trials.sizes, std::back_inserter(config.sizes));
}

}  // namespace

KernelProfile merge_triton_trials(Proposals& proposals, const std::string& id, const std::vector<LaunchClass>& classes,
                                  const std::vector<triton::GridTally>& tallies) {
  KernelProfile tried{.id = id};
  for (const LaunchClass& each : classes) {
    LaunchClass& seen = tried.classes.emplace_back(LaunchClass{each.geometry, each.launches});
    for (const triton::GridTally& tally : tallies) {
      if (tally.id != id || tally.groups != each.geometry.groups()) continue;
      tried.is_in_trial |= tally.is_in_trial;
      seen.last_tried += tally.last_tried;  // As the launches are those of all processes.
      for (std::size_t i = 0; i < std::min(tally.trials.size(), proposals.candidates.size()); ++i) {
        if (auto& config = proposals.candidates[i].proposal.triton)
          add_trials(seen.trials.at(i), *config, tally.trials[i]);
      }
    }
  }
  return tried;
}

void dispute_study(Results& results, const std::string& study) {
  const std::string why = "the configs of the program's autotune list give different outputs";
  for (Row& row : results.rows) {
    if (row.study != study) continue;
    if (row.status == Status::wrong_result)
      row.fail(Status::skipped, why + ", and either may be right: " + row.message);
    if (row.status == Status::ok) row.cast_doubt({DoubtCause::disputed, why + "; remove the wrong ones"});
  }
  decide_verdicts(results, results.finished_contests());
}

}  // namespace warpsweep
