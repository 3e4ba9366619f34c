#include "commands/tune/apply.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/scratch_folder.h"
#include "base/text.h"
#include "base/units.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

double before_us_of(const LaunchClass& now, const KernelSummary* tuned) {
  if (now.changed_launches == 0 || !tuned) return now.total_us();
  if (const capture::TrialTally& check = now.trials.front(); check.time_ns > 0)
    return now.total_us() * static_cast<double>(check.own_ns) / static_cast<double>(check.time_ns);
  const auto then = std::ranges::find(tuned->classes, now.geometry, &ClassSummary::geometry);
  if (then == tuned->classes.end() || then->launches == 0) return now.total_us();
  return then->total_us / static_cast<double>(then->launches) * static_cast<double>(now.launches);
}

AppliedKernel applied(const KernelProfile& kernel, const Tuning& tuning) {
  const auto found = std::ranges::find(tuning.kernels, kernel.id, &KernelSummary::id);
  const KernelSummary* tuned = found == tuning.kernels.end() ? nullptr : &*found;
  AppliedKernel sum{tuned ? tuned->name : kernel.first.name, kernel.launches, 0, kernel.total_us(), kernel.total_us()};
  for (const LaunchClass& each : kernel.classes) {
    sum.changed_launches += each.changed_launches;
    sum.before_us += before_us_of(each, tuned) - each.total_us();
  }
  return sum;
}

// Another config of a Triton kernel is another kernel. The launches of graphs are counted only there.
void add_changed_configs(AppliedKernel& sum, const std::string& id, const Tuning& tuning,
                         const std::vector<triton::GridTally>& tallies) {
  double before_us = 0;
  double calls = 0;
  for (const triton::GridTally& tally : tallies) {
    const auto tuned = std::ranges::find(tuning.kernels, tally.id, &KernelSummary::id);
    if (tally.changed_id != id || tuned == tuning.kernels.end()) continue;
    for (const ClassSummary& then : tuned->classes) {
      if (then.geometry.groups() != tally.groups || then.launches == 0) continue;
      before_us += then.total_us / static_cast<double>(then.launches) * static_cast<double>(tally.changed_launches);
      calls += static_cast<double>(tally.changed_launches);
    }
    sum.name = tuned->name;
  }
  if (calls == 0) return;
  sum.changed_launches = sum.launches;
  sum.before_us = before_us / calls * static_cast<double>(sum.launches);
}

AppliedKernel total_of(const Application& application) {
  AppliedKernel sum;
  for (const AppliedKernel& kernel : application.kernels) {
    sum.launches += kernel.launches;
    sum.changed_launches += kernel.changed_launches;
    sum.before_us += kernel.before_us;
    sum.after_us += kernel.after_us;
  }
  return sum;
}

nlohmann::ordered_json json_of(const AppliedKernel& kernel) {
  return {{"launches", kernel.launches},
          {"changed_launches", kernel.changed_launches},
          {"before_us", kernel.before_us},
          {"after_us", kernel.after_us}};
}

}  // namespace

Application apply_tuning(const Tuning& tuning, const std::filesystem::path& home, const UserProgram& program) {
  Application application;
  capture::Orders orders{.task = capture::Task::apply,
                         .rule = {.max_bytes = tuning.max_bytes},
                         .binaries = tuning.binaries,
                         .home = absolute(home)};
  for (const KernelSummary& kernel : tuning.kernels) {
    for (const Edit& edit : kernel.edits) {
      if (edit.orders.candidates.front().can_be_swapped_in()) {
        orders.kernels[kernel.id].push_back(edit.orders);
      } else {
        application.notes.push_back(fmt::format("the launch bounds of {} need their edit and a build", kernel.name));
      }
    }
  }
  if (tuning.constants && tuning.constants->patch)
    application.notes.push_back(
        fmt::format("the constants of {} are compiled in, so they need that patch and a build", patch_file));
  application.has_edits = !orders.kernels.empty();
  const ScratchFolder work;
  const EndedRun run = ProgramRuns(program, work.path(), false).first(orders);
  application.exit_status = run.exit_status;
  std::ranges::copy(run.profile.problems, std::back_inserter(application.notes));
  if (run.profile.write_failure) application.notes.push_back(*run.profile.write_failure);
  const auto note_difference = [&](const std::string& name) {
    application.notes.push_back(name +
                                " gave other results in a check on this input, and ran unchanged from then on. If it "
                                "was changed before, this run's results may be wrong");
  };
  for (const KernelProfile& kernel : run.profile.kernels) {
    add_changed_configs(application.kernels.emplace_back(applied(kernel, tuning)), kernel.id, tuning, run.triton);
    const std::string& name = application.kernels.back().name;
    if (std::ranges::any_of(kernel.classes, [](const LaunchClass& each) { return each.trials.front().differed > 0; }))
      note_difference(name);
  }
  std::vector<std::string> unseen;
  for (const KernelSummary& kernel : tuning.kernels) {
    const auto has_differed = [&](const triton::GridTally& each) {
      return each.id == kernel.id && !each.trials.empty() && each.trials.front().tally.differed > 0;
    };
    if (std::ranges::any_of(run.triton, has_differed)) note_difference(kernel.name);
    const bool has_run =
        run.profile.find(kernel.id) != nullptr || std::ranges::count(run.triton, kernel.id, &triton::GridTally::id) > 0;
    if (orders.kernels.contains(kernel.id) && !has_run) unseen.push_back(kernel.name);
  }
  if (!unseen.empty()) {
    application.notes.push_back(
        fmt::format("{} did not run with the code and on the device that were tuned", listed(unseen)));
  }
  return application;
}

std::string application_text(const Application& application) {
  const AppliedKernel total = total_of(application);
  if (total.changed_launches == 0)
    return fmt::format("no launch was changed; kernel time: {} before and after. {}", format_time(total.after_us),
                       application.has_edits
                           ? "An edit serves only the code, device and shape for which it was confirmed"
                           : "The tuning has no edit to apply");
  return fmt::format(
      "changed {} of {} launches; kernel time: {} before, {} after ({:.2f}×; the changed launches' time before is from "
      "tune's run or a check)",
      total.changed_launches, total.launches, format_time(total.before_us), format_time(total.after_us),
      total.after_us > 0 ? total.before_us / total.after_us : 1);
}

std::string application_json(const Application& application) {
  nlohmann::ordered_json json{{"program_exit_status", application.exit_status}};
  json.update(json_of(total_of(application)));
  json["notes"] = application.notes;
  json["kernels"] = nlohmann::ordered_json::array();
  for (const AppliedKernel& kernel : application.kernels)
    json["kernels"].emplace_back(nlohmann::ordered_json{{"name", kernel.name}}).update(json_of(kernel));
  return dump(json, 2) + "\n";
}

}  // namespace warpsweep
