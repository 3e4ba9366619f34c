#include "commands/tune/random_check.h"

#include "base/scratch_folder.h"

namespace warpsweep {
namespace {

std::string rival_name(std::size_t candidate) { return "candidate" + std::to_string(candidate); }

// The program's own launch, and then the candidates in need. Triton's hook has its own check.
std::vector<CapturedConfig::Rival> rivals_to_check(const Part& part) {
  const SavedLaunch& saved = *part.saved;
  std::vector<CapturedConfig::Rival> rivals{{own_rival, saved.launch().as_run()}};
  for (std::size_t i = 0; i < part.proposals.candidates.size(); ++i) {
    const Prospect& candidate = part.proposals.candidates[i];
    const auto launch = candidate.proposal.geometry_for(saved.launch().geometry);
    if (!launch || candidate.holds_for_any_input(saved.freedom)) continue;
    const auto& rebuild = candidate.proposal.rebuild;
    rivals.push_back({rival_name(i), *launch, rebuild ? std::optional(saved.config.keep(*rebuild)) : std::nullopt});
  }
  return rivals;
}

// Where the program's own launch fails on such data, nothing is learnt.
void withdraw_those_that_differ(Part& part, const std::vector<const Row*>& rows) {
  if (const Row* own = row_of(own_rival, rows); !own || !own->is_timed()) return;
  for (std::size_t i = part.proposals.candidates.size(); i-- > 0;) {
    const Row* row = row_of(rival_name(i), rows);
    if (row && row->status >= Status::wrong_result && !row->has_passing_fault)
      part.proposals.withdraw(i, Withdrawal::Cause::differs_on_random_data);
  }
}

}  // namespace

void check_on_random_data(std::vector<Part>& parts, const RunRequest& sweep, const std::filesystem::path& work_folder,
                          DeviceFinder& finder) {
  const ScratchFolder scratch(work_folder, "random-");
  RunRequest request{.devices = sweep.devices, .compile = sweep.compile, .out = scratch.path() / "-results"};
  for (const Part& part : parts) {
    CapturedConfig config = part.saved->config;
    const auto rivals = rivals_to_check(part);
    if (rivals.size() < 2 || config.has_other_start() || !config.restart_floats()) continue;
    config.write_rivals(rivals, true, request.studies.emplace_back(config.place_in(scratch.path())));
  }
  if (request.studies.empty()) return;
  request.checks_winners = request.options.explains = false;
  request.options.samples.least_samples = 1;
  request.options.final_s = 0;
  Progress unseen;
  const RunOutcome outcome = run(request, unseen, finder);
  if (outcome.stopped_by) std::rethrow_exception(outcome.stopped_by);
  for (Part& part : parts) withdraw_those_that_differ(part, rows_of(part.saved->name(), outcome.results));
}

}  // namespace warpsweep
