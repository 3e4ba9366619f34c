#include "worker/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "worker/stray_reads.h"
#include "worker/weak_outputs.h"

namespace warpsweep {
namespace {

// What was not written here may have been written somewhere else.
[[noreturn]] void reject_unwritten(const std::string& text) {
  throw StrayWrite(text + "; if that is meant, give the output a 'fill'");
}

std::string with_cause(const std::string& cause, const std::string& symptom) {
  return cause.empty() ? symptom : cause + ": " + symptom;
}

}  // namespace

// Says how an input was changed, if one was.
std::optional<std::string> Verifier::run_poisoned(PlanRunner& runner, Pattern pattern) {
  runner.poison(pattern);
  runner.reset();
  pattern == Pattern::first ? runner.run_first(announce_) : runner.run(announce_);
  std::optional<std::string> changed_input;
  for (GuardedBuffer* buffer : runner.buffers()) {
    buffer->check_guards();
    auto change = buffer->description().role == Role::input ? buffer->restore_if_changed() : std::nullopt;
    if (!changed_input) changed_input = std::move(change);
  }
  return changed_input;
}

RunResult Verifier::run(const Runnable& runnable, Pattern pattern) {
  PlanRunner runner = runnable.runner();
  if (const auto change = run_poisoned(runner, pattern)) throw RowFailure(Status::wrong_result, *change);
  RunResult result(support_, runnable, runner, pattern);
  for (const Output& output : result.outputs) {
    if (is_float(output.region().scalar) && !output.poisoned_parts().empty())
      reject_unwritten(place_in(output.description(), output.poisoned_parts().front()) + " was never written");
  }
  return result;
}

const std::string& Verifier::stray_read_of(RunResult& result) {
  result.detach();
  if (!result.stray_read)
    result.stray_read = result.plan().steps.empty() ? "" : find_stray_read(support_, result.runnable, announce_);
  return *result.stray_read;
}

// For outputs that others will be held against.
void Verifier::examine(RunResult& result) {
  if (std::exchange(result.is_examined, true)) return;
  result.detach();
  for (const Output& output : result.outputs) {
    const Survey survey = support_.survey(output.region(), output.poison());
    if (survey.not_finite == 0) continue;
    if (survey.poisoned > 0 && output.description().fill.kind == Fill::Kind::none) {
      reject_unwritten(fmt::format("{} was never written ({} of {} values are wrong)",
                                   output.place(survey.first_poisoned), survey.poisoned, output.region().scalars));
    }
    result.note = fmt::format("{} of the {} values of '{}' are NaN or infinite", survey.not_finite,
                              output.region().scalars, output.description().name);
    // Both patterns of the guard zones can end in the same NaN.
    if (!stray_read_of(result).empty())
      throw RowFailure(Status::wrong_result, with_cause(stray_read_of(result), result.note));
  }
  result.doubt = doubt_about(support_, result);
}

void Verifier::keep(PlanId id, const Runnable& runnable) {
  RunResult result = run(runnable, Pattern::first);
  examine(result);
  kept_.insert_or_assign(id, std::move(result));
}

Likeness Verifier::compare(RunResult& actual, RunResult& expected) {
  Likeness likeness = compare_results(support_, actual, expected, announce_);
  if (!likeness.mismatch.empty() || expected.doubt.empty()) return likeness;
  // An update that is too small to check can still be told from none.
  examine(actual);
  if (actual.doubt.starts_with(wrote_nothing) == expected.doubt.starts_with(wrote_nothing) ||
      expected.plan().steps.empty())
    return likeness;
  return {actual.doubt.starts_with(wrote_nothing) ? actual.doubt : "it changes an output that should keep its fill"};
}

// Expected files know nothing of the outputs' fills. The first variant that matches them shows how far they lie from
// those.
void Verifier::hold_against_fills(RunResult& files, const Runnable& matching) {
  const auto is_filled = [](const Buffer& buffer) {
    return buffer.is_compared() && buffer.fill.kind != Fill::Kind::none;
  };
  if (std::exchange(files.was_held_against_fills, true) || !files.doubt.empty() ||
      (std::ranges::none_of(matching.plan->buffers, is_filled) && files.outputs.size() == 1))
    return;
  RunResult result = run(matching, Pattern::first);
  result.detach();
  files.doubt = doubt_about(support_, result);
  if (files.doubt.starts_with(wrote_nothing))
    files.doubt = "the outputs hold the expected values before the kernel runs; start them from other values";
}

// The other pattern shows unwritten integers, which can equal one poison by chance, and reads that the first one hid.
void Verifier::check_second_run(RunResult& first, RunResult& expected) {
  RunResult second = run(first.runnable, Pattern::second);
  for (std::size_t i = 0; i < first.outputs.size(); ++i) {
    std::vector<std::int64_t> both;
    std::ranges::set_intersection(first.outputs[i].poisoned_parts(), second.outputs[i].poisoned_parts(),
                                  std::back_inserter(both));
    if (!both.empty()) reject_unwritten(place_in(first.outputs[i].description(), both.front()) + " was never written");
  }
  const Likeness likeness = compare_results(support_, second, first.is_detached ? first : expected, announce_);
  if (likeness.mismatch.empty()) return;
  if (likeness.is_unwritten) reject_unwritten(likeness.mismatch);
  const std::string lead = likeness.mismatch.starts_with(varies) ? "" : varies;
  throw RowFailure(Status::wrong_result, with_cause(stray_read_of(second), lead + likeness.mismatch));
}

Agreement Verifier::check(PlanId id, const Runnable& runnable, const std::vector<PlanId>& against) {
  RunResult own = run(runnable, Pattern::first);
  Agreement agreement;
  for (const PlanId other : against) {
    RunResult& expected = kept_.at(other);
    const Likeness likeness = compare(own, expected);
    if (likeness.is_unwritten) reject_unwritten(likeness.mismatch);
    if (likeness.mismatch.empty()) {
      check_second_run(own, expected);
      if (expected.plan().steps.empty()) hold_against_fills(expected, runnable);
      return {.match = other, .doubt = likeness.doubt.empty() ? expected.doubt : likeness.doubt, .note = expected.note};
    }
    if (!stray_read_of(own).empty() || !own.is_repeatable)
      throw RowFailure(Status::wrong_result, with_cause(stray_read_of(own), likeness.mismatch));
    if (expected.plan().required_extents && !stray_read_of(expected).empty())
      throw RowFailure(Status::wrong_result, "nothing can be verified, since the reference " + stray_read_of(expected));
    if (agreement.mismatch.empty()) agreement.mismatch = likeness.mismatch;
  }
  // A reference's word is final, so what differs from it is not kept.
  if (!against.empty() && kept_.at(against.front()).plan().required_extents) return agreement;
  examine(own);
  check_second_run(own, own);
  agreement.doubt = own.doubt;
  agreement.note = own.note;
  kept_.insert_or_assign(id, std::move(own));
  return agreement;
}

}  // namespace warpsweep
