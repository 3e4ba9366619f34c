#include "commands/tune/race_check.h"

#include "backends/table.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "commands/tune/in_parallel.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

constexpr double check_timeout_s = 4;
constexpr std::uint64_t most_simulated_bytes = 32 << 20;  // A simulator keeps some fifty bytes for each.

struct CheckResult {
  bool has_run = false;
  std::optional<std::string> finding;
};

// Enough of them to cover two of the program's own along each axis, and at least two.
capture::Geometry few_groups_of(const capture::Proposal& proposal, const capture::Geometry& own) {
  capture::Geometry few = proposal.geometry_for(own).value_or(own);
  for (std::size_t axis = 0; axis < few.threads.size(); ++axis) {
    const std::int64_t size = proposal.work_group.at(axis);
    const std::int64_t own_size = own.work_group.value_or(proposal.work_group).at(axis);
    few.threads.at(axis) = std::min(few.threads.at(axis), 2 * round_up(own_size, size));
  }
  return few;
}

// Of the part's best candidate.
CheckResult run_check(const Part& part, const RunRequest& sweep, const fs::path& work_folder) {
  const SavedLaunch& saved = *part.saved;
  const ScratchFolder scratch(work_folder, "check-");
  const fs::path& folder = scratch.path();
  CheckResult check;
  const Backend& backend = backend_named(saved.launch().backend);
  const fs::path config = saved.config.place_in(folder);
  const capture::Proposal& proposal = part.proposals.candidates.front().proposal;
  const auto code = proposal.rebuild ? std::optional(saved.config.keep(*proposal.rebuild)) : std::nullopt;
  saved.config.write_one_launch({"", few_groups_of(proposal, saved.launch().as_run()), code}, config);
  RunRequest request{.studies = {config},
                     .devices = backend.sanitizer.is_simulator ? std::vector{backend.name} : sweep.devices,
                     .compile = sweep.compile,
                     .out = folder / "results",
                     .checks = true};
  request.compile.jobs = 1;
  if (!sweep.names_timeout) request.compile.deadlines.run_s = check_timeout_s;
  try {
    Progress unseen;
    const RunOutcome outcome = run(request, unseen);
    throw_if_interrupted();
    for (const Row& row : outcome.results.rows) {
      check.has_run = row.status == Status::ok || row.status == Status::wrong_result;
      if (row.status == Status::wrong_result) check.finding = row.message;
    }
  } catch (const std::runtime_error&) {
    check.has_run = false;  // No checker is installed, or it cannot run this.
  }
  return check;
}

// A sanitizer on a card sees races only in shared memory.
bool can_be_checked(const Part& part) {
  if (!backend_named(part.saved->launch().backend).sanitizer.is_simulator)
    return part.saved->freedom.rule.keeps_groups_whole;
  return part.saved->launch().data_bytes() <= most_simulated_bytes;
}

bool is_larger(const Prospect& candidate) {
  return std::ranges::any_of(candidate.gains, [&](const ClassGain& gain) {
    const capture::Sizes own = gain.launches.geometry.work_group.value_or(capture::Sizes{});
    return !std::ranges::equal(candidate.proposal.work_group, own, std::less_equal{});
  });
}

void check_until_one_holds(Part& part, const RunRequest& sweep, const fs::path& work_folder) {
  Proposals& proposals = part.proposals;
  while (needs_race_check(part)) {
    const CheckResult check = run_check(part, sweep, work_folder);
    if (!check.finding) {
      proposals.candidates.front().is_race_checked = check.has_run;
      return;
    }
    // Without shared memory or a barrier, a race is the same for every shape.
    const bool is_its_own =
        part.saved->freedom.rule.keeps_groups_whole || proposals.candidates.front().proposal.rebuild;
    const std::size_t guilty = is_its_own ? 1 : proposals.candidates.size();
    for (std::size_t i = guilty; i-- > 0;) proposals.withdraw(i, Withdrawal::Cause::checker_finding, *check.finding);
  }
}

}  // namespace

bool needs_race_check(const Part& part) {
  return !part.proposals.candidates.empty() && part.proposals.candidates.front().regroups_threads() &&
         can_be_checked(part);
}

void check_for_races(std::vector<Part>& parts, const RunRequest& sweep, const fs::path& work_folder) {
  in_parallel(parts.size(), [&](std::size_t i) { check_until_one_holds(parts[i], sweep, work_folder); });
}

void withdraw_unchecked_arrays(Part& part) {
  for (std::size_t i = part.proposals.candidates.size(); i-- > 0;) {
    const Prospect& candidate = part.proposals.candidates[i];
    if (!candidate.is_race_checked && !candidate.proposal.rebuild && candidate.regroups_threads() &&
        part.saved->traits().shared_items && is_larger(candidate))
      part.proposals.withdraw(i, Withdrawal::Cause::unchecked_array);
  }
}

}  // namespace warpsweep
