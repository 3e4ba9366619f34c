#include "commands/tune/race_check.h"

#include <fmt/format.h>

#include "backends/table.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "commands/tune/in_parallel.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

constexpr double check_timeout_s = 4;
constexpr std::uint64_t most_simulated_bytes = 32 << 20;  // A simulator keeps some fifty bytes for each.

struct Check {
  Part* part;
  std::size_t candidate;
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

void run_check(Check& check, const RunRequest& sweep, const fs::path& folder) {
  const SavedLaunch& saved = *check.part->saved;
  const Backend& backend = backend_named(saved.launch().backend);
  create_directories(folder);
  create_directory_symlink(absolute(saved.config.folder()), folder / saved.name());
  const fs::path config = folder / saved.config.path().filename();
  const capture::Proposal& proposal = check.part->proposals.candidates[check.candidate].proposal;
  saved.config.write_one_launch(few_groups_of(proposal, saved.launch().as_run()), config);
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
}

// Without shared memory or a barrier, a race is the same for every shape, and only a simulator sees it.
std::size_t checks_needed_by(const Part& part) {
  const bool is_simulated = backend_named(part.saved->launch().backend).sanitizer.is_simulator;
  if (is_simulated && part.saved->launch().data_bytes() > most_simulated_bytes) return 0;
  const std::size_t all = part.proposals.candidates.size();
  return part.saved->freedom.rule.keeps_groups_whole ? all : std::min<std::size_t>(all, is_simulated ? 1 : 0);
}

bool is_larger(const Prospect& candidate) {
  return std::ranges::any_of(candidate.gains, [&](const ClassGain& gain) {
    const capture::Sizes own = gain.launches.geometry.work_group.value_or(capture::Sizes{});
    return !std::ranges::equal(candidate.proposal.work_group, own, std::less_equal{});
  });
}

}  // namespace

void check_for_races(std::vector<Part>& parts, const RunRequest& sweep, const fs::path& work_folder) {
  std::vector<Check> checks;
  for (Part& part : parts) {
    for (std::size_t i = 0; i < checks_needed_by(part); ++i) checks.push_back({&part, i});
  }
  in_parallel(checks.size(),
              [&](std::size_t i) { run_check(checks[i], sweep, work_folder / fmt::format("check-{}", i)); });
  for (Part& part : parts) {
    const bool has_own_checks = part.saved->freedom.rule.keeps_groups_whole;
    for (std::size_t i = part.proposals.candidates.size(); i-- > 0;) {
      const auto check = std::ranges::find_if(
          checks, [&](const Check& each) { return each.part == &part && each.candidate == (has_own_checks ? i : 0); });
      Prospect& candidate = part.proposals.candidates[i];
      candidate.is_race_checked = check != checks.end() && check->has_run;
      if (const auto finding = candidate.is_race_checked ? check->finding : std::nullopt) {
        part.proposals.withdraw(i, Withdrawal::Cause::checker_finding, *finding);
      }
    }
    withdraw_unchecked_arrays(part);
  }
}

void withdraw_unchecked_arrays(Part& part) {
  for (std::size_t i = part.proposals.candidates.size(); i-- > 0;) {
    const Prospect& candidate = part.proposals.candidates[i];
    if (!candidate.is_race_checked && part.saved->traits().has_shared_arrays && is_larger(candidate))
      part.proposals.withdraw(i, Withdrawal::Cause::unchecked_array);
  }
}

}  // namespace warpsweep
