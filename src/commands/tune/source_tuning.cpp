#include "commands/tune/source_tuning.h"

#include <algorithm>

namespace warpsweep {
namespace {

// Along every axis on which a group has several threads.
bool strides_over_its_threads(const SavedLaunch& saved) {
  const KernelTraits traits = saved.traits();
  const capture::Sizes threads = saved.launch().geometry.threads;
  for (std::size_t axis = 0; axis < threads.size(); ++axis) {
    if (threads.at(axis) > 1 && !traits.axes.at(axis).strides_over_grid) return false;
  }
  return traits.is_exact;
}

}  // namespace

constants::TunerRequest constants_request(const TuneRequest& request, const std::vector<CapturedKernel>& kernels,
                                          const ProgramRuns& runs) {
  const RunRequest& sweep = request.sweep;
  constants::TunerRequest made{.program = request.capture.program.command,
                               .input = [&runs] { return runs.later_input(); },
                               .max_bytes = request.capture.rule.max_bytes,
                               .rtol = request.rtol,
                               .jobs = sweep.compile.jobs_on_this_machine(),
                               .time_budget_s = sweep.options.time_budget_s,
                               .least_build_timeout_s = sweep.compile.deadlines.compile_s};
  made.most_builds = sweep.options.budget.value_or(made.most_builds);
  if (sweep.names_timeout) made.run_timeout_s = sweep.compile.deadlines.run_s;
  std::map<std::string, double> times_us;
  double total_us = 0;
  for (const CapturedKernel& kernel : kernels) {
    const std::string& name = kernel.profile.first.name;
    if (kernel.is_wanted) times_us[name] += kernel.profile.total_us();
    if (kernel.is_wanted) total_us += kernel.profile.total_us();
    if (!kernel.saved.empty() && std::ranges::all_of(kernel.saved, strides_over_its_threads))
      made.striding_kernels.insert(name);
    for (const SavedLaunch& saved : kernel.saved) {
      for (const auto& [bytes, scalar] : saved.config.outputs()) made.outputs.push_back({bytes, scalar});
    }
  }
  for (const auto& [name, time_us] : times_us) {
    if (time_us >= least_costly_share * total_us || name == kernels.front().profile.first.name)
      made.costly_kernels.insert(name);
  }
  return made;
}

void add_constants(Tuning& tuning, const constants::Findings& findings) {
  tuning.constants = findings;
  if (!findings.patch) return;
  const constants::Patch& patch = *findings.patch;
  std::vector<std::pair<KernelSummary*, const constants::PatchedKernel*>> changed;
  double lead_us = 0;
  for (KernelSummary& kernel : tuning.kernels) {
    const auto patched = std::ranges::find_if(patch.kernels, [&](const constants::PatchedKernel& each) {
      return std::ranges::count(each.ids, kernel.id) > 0;
    });
    if (patched == patch.kernels.end() || patched->before_us <= 0 || patched->after_us <= 0) continue;
    changed.emplace_back(&kernel, &*patched);
    lead_us += kernel.total_us * (1 / kernel.speedup.value_or(1) - patched->after_us / patched->before_us);
  }
  if (lead_us <= 0) return;
  for (const auto& [kernel, patched] : changed) {
    kernel->speedup = patched->before_us / patched->after_us;
    kernel->confirmed = kernel->needs_patch = true;
    kernel->best_work_group = shape_of(patched->geometry.work_group).value_or(Shape{}).text();
    kernel->best_groups = shape_of(patched->geometry.groups()).value_or(Shape{}).text();
    if (!patched->geometry.work_group) kernel->best_work_group = kernel->best_groups = "the driver's";
    kernel->best_parameters.clear();
    for (const constants::Change& change : patch.changes) kernel->best_parameters[change.name] = change.to;
  }
}

void move_to_users_tree(Tuning& tuning, const constants::SourceTree& tree) {
  for (KernelSummary& kernel : tuning.kernels) {
    if (kernel.site.file) kernel.site.file = tree.in_users_tree(*kernel.site.file, tree.first());
    for (Advice& advice : kernel.advice) advice.file = tree.in_users_tree(advice.file, tree.first());
  }
}

}  // namespace warpsweep
