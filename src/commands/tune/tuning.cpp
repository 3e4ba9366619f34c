#include "commands/tune/tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/scratch_folder.h"
#include "base/text.h"
#include "base/units.h"
#include "commands/tune/captured_config.h"
#include "commands/tune/grid_rule.h"

namespace warpsweep {
namespace {

// The doubt's own cure is for a config that someone wrote.
Proposal unverified(const Row& row) {
  return {.reason =
              fmt::format("cannot be verified: {}; try another --launch", row.doubt.substr(0, row.doubt.rfind(';')))};
}

std::vector<const Row*> rows_of(const CapturedKernel& kernel, const Results& results) {
  std::vector<const Row*> rows;
  for (const Row& row : results.rows) {
    if (row.study == kernel.name && row.device == results.devices.front().id) rows.push_back(&row);
  }
  return rows;
}

void edit_config(const CapturedKernel& kernel, const std::filesystem::path& to,
                 const std::function<void(nlohmann::ordered_json&)>& edit) {
  auto config = nlohmann::ordered_json::parse(read_file(kernel.config, UINT64_MAX));
  edit(config);
  write_config(to, config);
}

Results run_probes(const std::vector<const CapturedKernel*>& kernels, RunRequest request, Progress& progress) {
  const ScratchFolder folder;
  request.out = folder.path() / "results";
  request.overrides = {};
  request.options = {.seed = request.options.seed, .samples = {.least_samples = 1}, .final_s = 0, .explains = false};
  for (const CapturedKernel* kernel : kernels) {
    create_directory_symlink(absolute(kernel->folder()), folder.path() / kernel->name);
    edit_config(*kernel, request.studies.emplace_back(folder.path() / kernel->config.filename()),
                [&](auto& config) { set_probes(config, kernel->launch); });
  }
  RunOutcome outcome = run(request, progress);
  if (outcome.stopped_by) std::rethrow_exception(outcome.stopped_by);
  return std::move(outcome.results);
}

GridRule adopt_grid_rule(const CapturedKernel& kernel, const std::vector<const Row*>& probes) {
  const capture::RecordedLaunch& launch = kernel.launch;
  const GridRule rule = rule_shown_by(launch, probes, [&] {
    const std::string code = read_file(kernel.folder() / ("kernel" + launch.code_ending), UINT64_MAX);
    return backend_named(launch.backend).reads_grid_size(code, launch.symbol);
  });
  edit_config(kernel, kernel.config, [&](auto& config) { set_grid(config, launch, rule); });
  return rule;
}

struct Findings {
  std::map<std::string, Proposal> failures;  // Of kernels whose own launch fails, or proves nothing.
  std::set<std::string> tied;
};

// Gives each config the grid that its kernel needs.
Findings probe(const Capture& capture, const RunRequest& request, Progress& progress) {
  std::vector<const CapturedKernel*> kernels;
  for (const CapturedKernel& kernel : capture.kernels) {
    if (!kernel.config.empty() && kernel.work_group()) kernels.push_back(&kernel);
  }
  if (kernels.empty()) return {};
  const Results results = run_probes(kernels, request, progress);
  Findings found;
  for (const CapturedKernel* kernel : kernels) {
    const std::vector<const Row*> probes = rows_of(*kernel, results);
    const Row& own = *probes.front();
    if (own.status != Status::ok) {
      found.failures[kernel->name] = {.reason = "does not replay at its own shape: " + split(own.message, '\n').front(),
                                      .has_failed = true};
    } else if (own.verified == Verified::none) {
      found.failures[kernel->name] = unverified(own);
    } else if (adopt_grid_rule(*kernel, probes) == GridRule::tied) {
      found.tied.insert(kernel->name);
    }
  }
  return found;
}

// A launch that finds its data in the cache, or has other sizes than the saved one, may gain more or less.
std::string caution_about(const CapturedKernel& kernel, const Row& best) {
  constexpr double timing_overhead_us = 5;
  if (kernel.tally.launches_of_other_shapes > 0)
    return "the program launches it with several shapes, so the gain holds for the saved launch alone";
  const double saved_us = best.median_us.value_or(0) * best.speedup.value_or(0);
  const double mean_us = kernel.tally.total_us() / static_cast<double>(kernel.tally.launches);
  if (best.is_baseline || saved_us == 0 || (saved_us < 1.5 * mean_us + timing_overhead_us && mean_us < 1.5 * saved_us))
    return "";
  return fmt::format(
      "its saved launch takes {}, but those in the program {} on average, so the gain may differ; try {}",
      format_time(saved_us), format_time(mean_us),
      saved_us > mean_us && best.cache == "cold" ? "--cache warm or another --launch" : "another --launch");
}

Proposal proposal_for(const CapturedKernel& kernel, const Results& results, bool seems_tied) {
  const std::vector<const Row*> rows = rows_of(kernel, results);
  const auto verdict = std::ranges::find(results.verdicts, kernel.name, &Verdict::study);
  const auto index = verdict == results.verdicts.end() ? std::nullopt : verdict->best;
  if (!index) return {.reason = "has no winner; 'warpsweep report' shows its rows", .has_failed = true};
  const Row& winner = results.rows[*index];
  if (winner.verified == Verified::none) return unverified(winner);
  // A tie is no reason to change the program.
  const auto today = std::ranges::find_if(rows, [](const Row* row) { return row->is_baseline && row->fastest; });
  const Row& best = today == rows.end() ? winner : **today;
  Proposal proposal{.work_group = best.work_group,
                    .groups = best.groups,
                    .speedup = best.speedup,
                    .bound = best.explanation.empty() ? "" : best.bound,
                    .reason = best.explanation,
                    .caution = caution_about(kernel, best)};
  const auto has_other_shape = [&](const Row* row) { return row->work_group != kernel.work_group(); };
  if ((seems_tied || std::ranges::any_of(rows, has_other_shape)) &&
      std::ranges::none_of(rows, [&](const Row* row) { return row->is_timed() && has_other_shape(row); }))
    proposal.reason = "is tied to its shape" + (best.explanation.empty() ? "" : ", and " + best.explanation);
  if (!seems_tied && std::ranges::none_of(rows, has_other_shape)) proposal.caution = "no other shape was tried";
  return proposal;
}

}  // namespace

double Tuning::tuned_total_us(const Capture& capture) const {
  double sum_us = 0;
  for (std::size_t i = 0; i < proposals.size(); ++i) {
    const capture::Tally& tally = capture.kernels[i].tally;
    sum_us += tally.total_us() / (tally.launches_of_other_shapes > 0 ? 1 : proposals[i].speedup.value_or(1));
  }
  return sum_us;
}

Tuning tune(const Capture& capture, RunRequest request, Progress& progress) {
  const auto saved = std::ranges::find_if(capture.kernels, [](const auto& kernel) { return !kernel.config.empty(); });
  if (request.devices.empty() && saved != capture.kernels.end()) {
    DeviceFinder finder;
    request.devices = {device_like(saved->launch, finder).id};
  }
  // A kernel that is tied to its shape may never end with another.
  if (double& timeout_s = request.compile.deadlines.run_s; !request.names_timeout)
    timeout_s = std::min(timeout_s, std::ceil(2 + 20 * capture.total_us / 1e6));
  const auto [failures, tied] = probe(capture, request, progress);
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
      tuning.proposals.push_back(proposal_for(kernel, tuning.sweep->results, tied.contains(kernel.name)));
    }
  }
  return tuning;
}

}  // namespace warpsweep
