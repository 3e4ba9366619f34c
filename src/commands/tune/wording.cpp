#include "commands/tune/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/table.h"
#include "base/text.h"
#include "base/units.h"
#include "commands/tune/confirmation.h"
#include "commands/tune/edit_words.h"
#include "commands/tune/grid_keys.h"

namespace warpsweep {
namespace {

using capture::Geometry;

std::optional<std::string> unless_empty(std::string text) {
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

Geometry shown_launch(const SavedLaunch& saved, bool shows_saved_launch) {
  return shows_saved_launch || saved.classes.empty() ? saved.launch().geometry : saved.classes.front().geometry;
}

// The rows of its other shapes would otherwise seem to belie the tie.
std::string tried_macros_in_words(const Part& part) {
  if (!part.rivals) return "";
  std::set<std::string> names;
  for (const auto& [rival, variant] : part.rivals->variants) {
    if (variant.rebuild) names.insert(variant.rebuild->macro);
  }
  const std::vector<std::string> sorted(names.begin(), names.end());
  return sorted.empty() ? "" : fmt::format("; other values of {} were tried", listed(sorted));
}

// It continues "It is tied to its shape: ...".
std::string words_for(Tie tie, const Part& part) {
  const SavedLaunch& saved = *part.saved;
  switch (tie) {
    case Tie::unread_code:
      if (!saved.launch().units.empty()) return "its source could not be followed, so no other is known to be safe";
      return backend_named(saved.launch().backend).disassemble
                 ? "its code could not be followed, or cuobjdump is missing to read it"
                 : "its source is not known; if the program loaded it as a binary, empty the program's cache of them";
    case Tie::special_launch:
      return "its launch is cooperative, or in clusters";
    case Tie::acts_elsewhere:
      return "it has effects beyond its buffers, so no other can be checked";
    case Tie::repeats_work:
      return "it ignores an index in which its threads differ, so they repeat each other's work";
    case Tie::value_per_group:
      return "its output has a value for each group, such as a partial sum";
    case Tie::reads_its_group:
      return "it uses its group, or its place there, for more than finding its item";
    case Tie::array_too_small:
      return "its threads index a local array whose size is compiled in, so a larger group might overrun it";
    case Tie::keeps_state:
      return "its results may depend on which thread takes which items of its loop";
    case Tie::none_requested:
      return "--work-group names no other shape that suits it";
    case Tie::compiled_in:
      return "its indexes do not follow the size of the group";
    case Tie::whole_groups:
      return "threads that share a barrier or local memory must stay together, and no larger shape fits";
    case Tie::nothing_fits:
      return "no other shape fits the grids of all its launches";
    case Tie::any_order:
      return "an atomic counter tells it where to write, so another shape may change the order of its output";
    case Tie::depends_on_timing:
      return "the same threads in other groups gave another output, so they may race";
    case Tie::others_fail:
      break;
  }
  const Row* other = part.proposals.failed;
  return fmt::format("the others gave another output, or could not run{}",
                     other ? fmt::format(" ({}: {})", other->work_group.text(), first_line(other->message)) : "");
}

std::string name_of_change(const capture::Proposal& proposal) {
  if (proposal.triton) return proposal.triton->text;
  if (proposal.rebuild) return fmt::format("{}={}", proposal.rebuild->macro, proposal.rebuild->value);
  if (proposal.bounds)
    return fmt::format("__launch_bounds__({}, {})", proposal.bounds->threads, proposal.bounds->groups);
  return Shape{proposal.work_group}.text();
}

std::string words_for(const Withdrawal& withdrawal, const Part& part) {
  using Cause = Withdrawal::Cause;
  const SavedLaunch& saved = *part.saved;
  const std::string shape = name_of_change(withdrawal.proposal);
  const std::string& tool = backend_named(saved.launch().backend).sanitizer.tool;
  switch (withdrawal.cause) {
    case Cause::list_differs:
      return fmt::format(
          "one of the configs in its autotune list is wrong, and Triton checks none. It chose {}, and {} gives another "
          "output. Remove the wrong ones, and tune again",
          values_text(part.kernel->triton.value_or(triton::Kernel{}).own), shape);
    case Cause::checker_finding:
      return fmt::format("{} was faster, but {} reports: {}", shape, tool, first_line(withdrawal.finding));
    case Cause::unchecked_array:
      return fmt::format("{} was faster, but may overrun a local array, and {} could not check that", shape, tool);
    case Cause::differs:
      return fmt::format("{} was faster, but in the program its results were not the same{}", shape,
                         part.kernel->triton ? "" : " to the last bit");
    case Cause::differs_on_random_data:
      return fmt::format("{} was faster, but on random floats its results were not the same", shape);
    case Cause::refused:
      return fmt::format("{} was faster, but the driver refused it in the program", shape);
    case Cause::no_faster:
      return fmt::format("{} was faster in the sweep, but not in the program", shape);
    case Cause::faults:
      break;
  }
  return fmt::format("{} was faster, but the program faulted or hung when it was tried", shape);
}

std::string words_for(capture::Gap gap) {
  switch (gap) {
    case capture::Gap::rest_of_pool:
      return "; it may reach more of a large allocation than was saved, and only one under an eighth of --max-bytes is "
             "saved whole";
    case capture::Gap::function_addresses:
      return "; it may make virtual or indirect calls, and a replay cannot load code at its old addresses, so build it "
             "without -rdc or -G";
    case capture::Gap::heap_state:
      return "; it allocates or frees on the device, and a replay cannot restore the state of the heap";
    case capture::Gap::none:
      break;
  }
  return "";
}

std::optional<std::string> hindrance_of(const Part& part, bool has_source) {
  const Proposals& found = part.proposals;
  if (found.replay == Replay::not_swept) return "was not swept";
  const std::string message = first_line(found.own->message);
  if (found.replay != Replay::holds && part.saved->config.has_other_start())
    return "cannot be verified: its launches change nothing or give no numbers, and other data did not help; try "
           "another --launch";
  if (found.replay == Replay::fails)
    return "does not replay at its own shape: " + message.substr(0, message.find(';')) +
           words_for(part.saved->launch().gap);
  // The doubt's own cure is for a config that someone wrote.
  const std::string& doubt = found.own->check.doubt.text;
  if (found.replay == Replay::proves_nothing)
    return fmt::format("cannot be verified: {}; try another --launch", doubt.substr(0, doubt.rfind(';')));
  const auto withdrawal =
      found.withdrawn.empty()
          ? std::nullopt
          : std::optional(words_for(std::ranges::min(found.withdrawn, {}, &Withdrawal::cause), part));
  if (part.kernel->triton) {
    auto why = withdrawal ? withdrawal : part.kernel->triton->hindrance;
    if (!why && !has_passed(found.own)) why = "its output cannot be verified: " + doubt.substr(0, doubt.rfind(';'));
    if (!why && !part.rivals) why = "no other was built for the saved launch";
    return why ? std::optional("keeps its Triton config: " + *why) : std::nullopt;
  }
  if (found.tie)
    return fmt::format("is tied to its shape: {}{}{}", words_for(*found.tie, part),
                       withdrawal ? "; " + *withdrawal : tried_macros_in_words(part),
                       has_source ? "" : "; --source and --build try its constants");
  if (!found.candidates.empty() || !withdrawal) return std::nullopt;
  return "keeps its shape: " + *withdrawal;
}

// No sweep of one launch shows this, and its cost lies between the kernels.
std::optional<Advice> advice_on_tiny_launches(const KernelSummary& kernel) {
  constexpr std::uint64_t many_launches = 1000;
  constexpr double hosts_launch_us = 5;  // The host cannot start kernels much faster.
  const double each_us = kernel.total_us / static_cast<double>(kernel.launches);
  if (kernel.launches < many_launches || each_us > hosts_launch_us) return std::nullopt;
  return Advice{
      fmt::format("is launched {} times for {} each, so the card may wait for the host; fuse those launches, "
                  "or record them in a graph",
                  kernel.launches, format_time(each_us))};
}

void add_best_launch(KernelSummary& summary, const Part& part, const Results& results, bool shows_saved_launch) {
  const Geometry own = shown_launch(*part.saved, shows_saved_launch);
  const Prospect* best = part.proposals.candidates.empty() ? nullptr : &part.proposals.candidates.front();
  const auto changed = best ? best->proposal.geometry_for(own) : std::nullopt;
  const Geometry launch = changed.value_or(own.work_group ? own : part.saved->launch().as_run());
  summary.best_work_group = text_of(launch.work_group);
  summary.best_groups = text_of(launch.groups());
  if (changed && best->proposal.grid_threads) summary.best_parameters[grid_threads_parameter] = launch.threads[0];
  if (const auto& rebuild = best ? best->proposal.rebuild : std::nullopt)
    summary.best_parameters[rebuild->macro] = rebuild->value;
  if (const auto& bounds = best ? best->proposal.bounds : std::nullopt)
    summary.best_parameters["max_registers"] = bounds->max_registers;
  const Row& row = best ? *best->row : *part.proposals.own;
  if (const auto& config = best ? best->proposal.triton : std::nullopt) {
    summary.best_parameters = config->values;
    summary.best_work_group = row.work_group.text();
    summary.best_groups = row.groups.value_or(Shape{}).text();
  }
  summary.row = &row - results.rows.data();
  const Reason reason = row.reason.value_or(Reason{});
  summary.advice = reason.advice;
  if (const auto advice = advice_on_tiny_launches(summary)) summary.advice.insert(summary.advice.begin(), *advice);
  if (reason.explanation.empty()) return;
  summary.bound = reason.bound;
  summary.reason =
      summary.hindrance ? fmt::format("{}. It {}", *summary.hindrance, reason.explanation) : reason.explanation;
}

}  // namespace

KernelSummary summary_of(const CapturedKernel& kernel, bool shows_saved_launch) {
  const KernelProfile& profile = kernel.profile;
  const SavedLaunch* saved = kernel.saved.empty() ? nullptr : &kernel.saved.front();
  const Geometry shown = saved ? shown_launch(*saved, shows_saved_launch) : profile.classes.front().geometry;
  KernelSummary summary{.id = profile.id,
                        .name = kernel.name,
                        .full_name = profile.first.full_name,
                        .device = unless_empty(trimmed(profile.first.device)),
                        .launches = profile.launches,
                        .total_us = profile.total_us(),
                        .work_group = text_of(shown.work_group),
                        .groups = text_of(shown.groups()),
                        .message = kernel.refusal,
                        .is_wanted = kernel.is_wanted};
  summary.registers = kernel.registers;
  summary.occupancy = kernel.occupancy;
  if (kernel.refusal) summary.reason = summary.hindrance = "was not saved: " + *kernel.refusal;
  for (const LaunchClass& each : profile.classes)
    summary.classes.push_back({each.geometry, each.launches, each.total_us()});
  summary.site = saved && saved->launch().site.function ? saved->launch().site : profile.first.site;
  if (saved) summary.config = saved->config.path();
  return summary;
}

void add_findings(KernelSummary& summary, const std::vector<const Part*>& parts, const Results& results,
                  const Circumstances& circumstances) {
  const auto& [unconfirmed, shows_saved_launch, has_source] = circumstances;
  const Part& costliest = *parts.front();
  const bool has_edits =
      std::ranges::any_of(parts, [](const Part* part) { return !part->proposals.candidates.empty(); });
  if (!has_edits || costliest.proposals.replay != Replay::holds)
    summary.reason = summary.hindrance = hindrance_of(costliest, has_source);
  if (costliest.proposals.replay != Replay::holds) return;
  add_best_launch(summary, costliest, results, shows_saved_launch);
  double saved_us = 0;
  for (const Part* part : parts) {
    if (part->proposals.candidates.empty()) continue;
    const Prospect& best = part->proposals.candidates.front();
    summary.edits.push_back({edit_for(*part, unconfirmed), best.saved_us(), orders_to_apply(*part, parts)});
    saved_us += best.saved_us();
    summary.confirmed = summary.confirmed.value_or(true) && best.is_confirmed();
    summary.checked_launches += best.checked_launches();
    if (!best.is_confirmed()) summary.caution = confirmation_words(best, unconfirmed);
  }
  if (!summary.caution && costliest.saved->traits().shared_items && costliest.saved->freedom.shapes.size() > 1)
    summary.caution =
        "its rows of larger shapes may overrun a local array; only a shape that is proposed was checked for that";
  summary.speedup = saved_us > 0 ? summary.total_us / (summary.total_us - saved_us) : 1;
}

}  // namespace warpsweep
