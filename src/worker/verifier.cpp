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

std::string words_of(const Likeness& likeness) {
  return (likeness.fault == Likeness::Fault::race ? "the result varies between launches: " : "") + likeness.mismatch;
}

// Default fills get such a run with their wider values. Memory at fixed addresses lies among other data already.
bool needs_guards_like_data(const Plan& plan) {
  const auto is_guarded_input = [](const Buffer& buffer) {
    return (buffer.role == Role::input || buffer.role == Role::inout) && !buffer.placement;
  };
  return std::ranges::any_of(plan.buffers, is_guarded_input) &&
         std::ranges::none_of(plan.buffers, [](const Buffer& buffer) { return buffer.fill.is_default; });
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
    result.stray_read = result.was_run() ? find_stray_read(support_, result.runnable, announce_) : "";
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
    result.not_finite += survey.not_finite;
    result.note = fmt::format("{} of the {} values of '{}' are NaN or infinite", survey.not_finite,
                              output.region().scalars, output.description().name);
    // Both patterns of the guard zones can end in the same NaN.
    if (!stray_read_of(result).empty())
      throw RowFailure(Status::wrong_result, with_cause(stray_read_of(result), result.note));
  }
  result.doubt = doubt_about(support_, result, announce_);
}

void Verifier::keep(PlanId id, const Runnable& runnable) {
  RunResult result = run(runnable, Pattern::first);
  examine(result);
  kept_.insert_or_assign(id, std::move(result));
}

Likeness Verifier::compare(RunResult& actual, RunResult& expected) {
  Likeness likeness = compare_results(support_, actual, expected, announce_);
  if (likeness.is_wrong() || !expected.doubt || !expected.was_run()) return likeness;
  // An update that is too small to check can still be told from none.
  examine(actual);
  const bool is_idle = actual.doubt.cause == DoubtCause::wrote_nothing;
  if (is_idle == (expected.doubt.cause == DoubtCause::wrote_nothing)) return likeness;
  return Likeness::wrong(is_idle ? actual.doubt.text : "it changes an output that should keep its fill");
}

// Expected files know nothing of the outputs' fills. The first variant that matches them shows how far they lie from
// those.
void Verifier::hold_against_fills(RunResult& files, const Runnable& matching) {
  const auto is_filled = [](const Buffer& buffer) {
    return buffer.is_compared() && buffer.fill.kind != Fill::Kind::none;
  };
  if (std::exchange(files.was_held_against_fills, true) || files.doubt ||
      (std::ranges::none_of(matching.plan->buffers, is_filled) && files.outputs.size() == 1))
    return;
  RunResult result = run(matching, Pattern::first);
  result.detach();
  files.doubt = doubt_about(support_, result, announce_);
  if (files.doubt.cause == DoubtCause::wrote_nothing)
    files.doubt.text = "the outputs hold the expected values before the kernel runs; start them from other values";
}

// Another pattern shows unwritten integers, which can equal one poison by chance, and reads that the first one hid.
Doubt Verifier::check_another_run(RunResult& first, RunResult& expected, Pattern pattern) {
  RunResult second = run(first.runnable, pattern);
  for (std::size_t i = 0; i < first.outputs.size() && pattern == Pattern::second; ++i) {
    std::vector<std::int64_t> both;
    std::ranges::set_intersection(first.outputs[i].poisoned_parts(), second.outputs[i].poisoned_parts(),
                                  std::back_inserter(both));
    if (!both.empty()) reject_unwritten(place_in(first.outputs[i].description(), both.front()) + " was never written");
  }
  Likeness likeness = compare_results(support_, second, first.is_detached ? first : expected, announce_);
  if (likeness.fault == Likeness::Fault::unwritten) reject_unwritten(likeness.mismatch);
  if (!likeness.is_wrong() && !likeness.doubt.is_of_a_difference()) return {};
  if (!likeness.is_wrong() && stray_read_of(second).empty())
    return {likeness.doubt.cause, "in another run, " + likeness.doubt.text};
  if (!likeness.is_wrong()) likeness.mismatch = likeness.doubt.text;
  likeness.fault = Likeness::Fault::race;
  throw RowFailure(Status::wrong_result, with_cause(stray_read_of(second), words_of(likeness)));
}

Doubt Verifier::check_other_runs(RunResult& first, RunResult& expected) {
  const Doubt doubt = check_another_run(first, expected, Pattern::second);
  return doubt || !needs_guards_like_data(first.plan()) ? doubt
                                                        : check_another_run(first, expected, Pattern::like_data);
}

// None where it is no match.
std::optional<Doubt> Verifier::doubt_in_match(const Likeness& likeness, RunResult& own, RunResult& expected) {
  const bool is_second_look = own.plan().is_second_look;
  // A rewrite need not bear as wide a range as its reference.
  if (is_second_look && likeness.fault == Likeness::Fault::not_finite && stray_read_of(own).empty())
    return Doubt{DoubtCause::overflow, likeness.mismatch};
  if (likeness.is_wrong()) return std::nullopt;
  if (likeness.doubt.is_of_a_difference() && !stray_read_of(own).empty())
    throw RowFailure(Status::wrong_result, with_cause(stray_read_of(own), likeness.doubt.text));
  const Doubt later = is_second_look ? Doubt{} : check_other_runs(own, expected);
  if (!expected.was_run()) hold_against_fills(expected, own.runnable);
  const Doubt& doubt = likeness.doubt ? likeness.doubt : expected.doubt;
  return later && !doubt.is_of_a_difference() ? later : doubt;
}

Agreement Verifier::check(PlanId id, const Runnable& runnable, const std::vector<PlanId>& against) {
  const bool runs_once = runnable.plan->is_second_look && !against.empty();
  RunResult own = run(runnable, runs_once ? Pattern::like_data : Pattern::first);
  Agreement agreement;
  for (const PlanId other : against) {
    RunResult& expected = kept_.at(other);
    const Likeness likeness = compare(own, expected);
    if (likeness.fault == Likeness::Fault::unwritten) reject_unwritten(likeness.mismatch);
    if (const auto doubt = doubt_in_match(likeness, own, expected))
      return {.match = other, .doubt = *doubt, .note = expected.note};
    if (!stray_read_of(own).empty() || !own.is_repeatable)
      throw RowFailure(Status::wrong_result, with_cause(stray_read_of(own), words_of(likeness)));
    if (expected.plan().is_reference() && !stray_read_of(expected).empty())
      throw RowFailure(Status::wrong_result, "nothing can be verified, since the reference " + stray_read_of(expected));
    if (agreement.mismatch.empty()) agreement.mismatch = likeness.mismatch;
  }
  // A reference's word is final, so what differs from it is not kept.
  if (runs_once || (!against.empty() && kept_.at(against.front()).plan().is_reference())) return agreement;
  examine(own);
  const Doubt later = check_other_runs(own, own);
  agreement.doubt = later ? later : own.doubt;
  agreement.note = own.note;
  agreement.not_finite = own.not_finite;
  kept_.insert_or_assign(id, std::move(own));
  return agreement;
}

}  // namespace warpsweep
