#include "commands/tune/tuning.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/scratch_folder.h"
#include "base/text.h"
#include "commands/tune/captured_config.h"

namespace warpsweep {
namespace {

// The doubt's own cure is for a config that someone wrote.
Proposal unverified(const Row& row) {
  return {.reason =
              fmt::format("cannot be verified: {}; try another --launch", row.doubt.substr(0, row.doubt.rfind(';')))};
}

// The kernels whose replay at their own shape fails or proves nothing, by name.
std::map<std::string, Proposal> replay_failures(const Capture& capture, RunRequest request, Progress& progress) {
  for (const CapturedKernel& kernel : capture.kernels) {
    if (!kernel.config.empty() && kernel.work_group()) request.studies.push_back(kernel.config);
  }
  if (request.studies.empty()) return {};
  const ScratchFolder folder;
  request.out = folder.path();
  request.options = {.seed = request.options.seed};
  request.options.budget = 1;  // The baseline comes first.
  request.options.explains = false;
  request.options.final_s = 0;
  const RunOutcome outcome = run(request, progress);
  if (outcome.stopped_by) std::rethrow_exception(outcome.stopped_by);
  std::map<std::string, Proposal> failures;
  for (const Row& row : outcome.results.rows) {
    if (row.status != Status::ok) {
      failures[row.study] = {.reason = "does not replay at its own shape: " + split(row.message, '\n').front(),
                             .has_failed = true};
    } else if (row.verified == Verified::none) {
      failures[row.study] = unverified(row);
    }
  }
  return failures;
}

Proposal proposal_for(const CapturedKernel& kernel, const Results& results) {
  std::vector<const Row*> rows;
  for (const Row& row : results.rows) {
    if (row.study == kernel.name && row.device == results.devices.front().id) rows.push_back(&row);
  }
  const auto verdict = std::ranges::find(results.verdicts, kernel.name, &Verdict::study);
  const auto index = verdict == results.verdicts.end() ? std::nullopt : verdict->best;
  if (!index) return {.reason = "has no winner; 'warpsweep report' shows its rows", .has_failed = true};
  const Row& winner = results.rows[*index];
  if (winner.verified == Verified::none) return unverified(winner);
  // A tie is no reason to change the program.
  const auto today = std::ranges::find_if(rows, [](const Row* row) { return row->is_baseline && row->fastest; });
  const Row& best = today == rows.end() ? winner : **today;
  Proposal proposal{best.work_group, best.speedup, best.explanation.empty() ? "" : best.bound, best.explanation};
  if (rows.size() > 1 && std::ranges::count_if(rows, &Row::is_timed) == 1 && best.is_baseline)
    proposal.reason = "is tied to its shape" + (best.explanation.empty() ? "" : ", and " + best.explanation);
  return proposal;
}

}  // namespace

double Tuning::tuned_total_us(const Capture& capture) const {
  double sum_us = 0;
  for (std::size_t i = 0; i < proposals.size(); ++i)
    sum_us += capture.kernels[i].total_us / proposals[i].speedup.value_or(1);
  return sum_us;
}

Tuning tune(const Capture& capture, RunRequest request, Progress& progress) {
  if (request.devices.empty()) {
    DeviceFinder finder;
    request.devices = {device_like(capture.kernels.front().launch, finder).id};
  }
  const std::map<std::string, Proposal> failures = replay_failures(capture, request, progress);
  for (const CapturedKernel& kernel : capture.kernels) {
    if (!kernel.config.empty() && !failures.contains(kernel.name)) request.studies.push_back(kernel.config);
  }
  Tuning tuning;
  if (!request.studies.empty()) tuning.sweep = run(request, progress);
  for (const CapturedKernel& kernel : capture.kernels) {
    if (failures.contains(kernel.name)) {
      tuning.proposals.push_back(failures.at(kernel.name));
    } else if (kernel.config.empty() || !tuning.sweep) {
      tuning.proposals.push_back({.reason = "was not saved: " + kernel.message});
    } else {
      tuning.proposals.push_back(proposal_for(kernel, tuning.sweep->results));
    }
  }
  return tuning;
}

}  // namespace warpsweep
