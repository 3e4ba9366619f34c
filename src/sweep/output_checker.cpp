#include "sweep/output_checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/majority.h"

namespace warpsweep {
namespace {

void add_doubts(Row& row, const Agreement& agreement) {
  if (!agreement.note.empty()) row.add_note(agreement.note);
  if (agreement.doubt) row.cast_doubt(agreement.doubt);
}

bool is_sure_match(const Agreement& agreement) { return agreement.match && !agreement.doubt.is_of_a_difference(); }

// The first row to give an output had nothing to be compared with on the second fill. A later row's match with it
// there speaks for both.
void clear_first_rows(const std::vector<Row*>& rows) {
  std::set<std::int64_t> matched;
  for (const Row* row : rows) {
    if (row->check.agrees_with && row->status == Status::ok && !row->check.doubt)
      matched.insert(*row->check.agrees_with);
  }
  for (Row* row : rows) {
    if (!matched.contains(row->variant) || !row->check.doubt || row->check.doubt.is_of_a_difference()) continue;
    std::erase(row->notes, row->check.doubt_note());
    row->check.doubt = {};
  }
}

}  // namespace

void OutputChecker::recall(const Row& row) {
  if (!row.check.agrees_with) return;
  auto output_class = std::ranges::find(classes_, *row.check.agrees_with, &OutputClass::first);
  if (output_class == classes_.end()) output_class = classes_.insert(output_class, {*row.check.agrees_with});
  ++output_class->members;
}

void OutputChecker::verify(const Job& job, Row& row) {
  const VerifySpec::Kind kind = space_.study->first().verify.kind;
  if (kind == VerifySpec::Kind::off) {
    session_.bench.run_unchecked(job);
  } else if (!job.plan.has_outputs() && !job.run) {
    session_.bench.check(job, {});
  } else if (kind == VerifySpec::Kind::agreement) {
    verify_by_agreement(job, row);
  } else {
    verify_by_reference(job, row);
  }
}

// Only once it is compiled is it known how large a group the reference can have.
Job OutputChecker::reference_job() {
  const ResolvedVariant first = space_.resolve_reference(session_.device).value_or(ResolvedVariant{});
  std::int64_t most_threads = INT64_MAX;
  for (const Launch* launch : first.plan.launches()) {
    const Compiler::Compiled compiled = session_.compiler.get(first.program.value_or(Program{}));
    most_threads = std::min(most_threads, compiled->kernel(launch->kernel).max_threads.value_or(INT64_MAX));
  }
  Job job = make_job(space_.resolve_reference(session_.device, most_threads).value_or(first), session_.device,
                     session_.compiler);
  job.plan.required_extents = unrounded_extents(job.plan);
  return job;
}

// With groups of one thread, no size is rounded up.
std::map<std::string, Shape> OutputChecker::unrounded_extents(const Plan& reference) const {
  std::map<std::string, Shape> extents;
  for (const Buffer& buffer : reference.buffers) extents[buffer.name] = {{buffer.width, buffer.height, 1}};
  try {
    const Plan smallest = space_.resolve_reference(session_.device, 1).value_or(ResolvedVariant{}).plan;
    for (const Buffer& buffer : smallest.buffers) {
      Shape& extent = extents[buffer.name];
      extent = {{std::min(extent[0], buffer.width), std::min(extent[1], buffer.height), 1}};
    }
  } catch (const InputError&) {
    return extents;  // The config's expressions need a larger group.
  }
  return extents;
}

void OutputChecker::verify_by_reference(const Job& job, Row& row) {
  // A first fault may have been a worker killed from outside, so the reference gets a second chance.
  if (reference_failure_ && (reference_failure_->status != Status::fault || reference_failures_ > 1))
    throw RowFailure(*reference_failure_);
  try {
    if (!reference_) reference_ = reference_job();
    session_.bench.keep(*reference_);
  } catch (const RowFailure& failure) {
    ++reference_failures_;
    reference_failure_ = failure.led_by("the reference failed, so nothing can be verified: ");
    throw RowFailure(*reference_failure_);
  }
  row.check.verified = Verified::reference;
  const Agreement agreement = second_look_.after(session_.bench.check(job, {reference_->id}), job, *reference_);
  if (agreement.match) return add_doubts(row, agreement);
  session_.bench.forget_output(job.id);
  throw RowFailure(Status::wrong_result, agreement.mismatch);
}

PlanId OutputChecker::kept_output_of(OutputClass& output_class) {
  if (!output_class.job)
    output_class.job =
        make_job(space_.resolve(output_class.first, session_.device), session_.device, session_.compiler);
  session_.bench.keep(*output_class.job);
  return output_class.job->id;
}

// Each class costs a copy of the outputs. The oldest of the smallest goes, so a late majority can still form.
void OutputChecker::make_room_for_a_class() {
  constexpr std::size_t most_classes = 8;
  while (classes_.size() >= most_classes) {
    const auto smallest = std::ranges::min_element(classes_, {}, &OutputClass::members);
    if (const auto& job = smallest->job) {
      session_.bench.forget_output(job->id);
      second_look_.forget(*job);
    }
    classes_.erase(smallest);
  }
}

void OutputChecker::verify_by_agreement(const Job& job, Row& row) {
  make_room_for_a_class();
  std::vector<PlanId> against;
  while (against.size() < classes_.size()) {
    try {
      against.push_back(kept_output_of(classes_[against.size()]));
    } catch (const RowFailure&) {  // It ran before and not now; that is no fault of this variant.
      classes_.erase(classes_.begin() + std::ssize(against));
      against.clear();
    }
  }
  const auto class_of = [&](const Agreement& found) -> OutputClass& {
    return *std::ranges::find_if(classes_,
                                 [&](const OutputClass& each) { return each.job && each.job->id == found.match; });
  };
  Agreement agreement = session_.bench.check(job, against);
  while (agreement.match) {
    std::erase(against, *agreement.match);
    agreement = second_look_.after(agreement, job, class_of(agreement).job.value_or(Job{}));
    if (agreement.match) break;
    agreement = session_.bench.check(job, against);
  }
  OutputClass& output_class =
      agreement.match ? class_of(agreement) : classes_.emplace_back(OutputClass{row.variant, 0, job});
  ++output_class.members;
  row.check.agrees_with = output_class.first;
  add_doubts(row, agreement);
}

// A row whose class was dropped may agree with the largest after all.
void OutputChecker::rejoin_dropped_classes(const std::vector<Row*>& rows) {
  if (classes_.empty()) return;
  OutputClass& largest = *std::ranges::max_element(classes_, {}, &OutputClass::members);
  std::map<std::int64_t, bool> joins;
  for (const OutputClass& output_class : classes_) joins[output_class.first] = false;
  for (Row* row : rows) {
    if (!row->check.agrees_with) continue;
    const auto [entry, is_new] = joins.try_emplace(*row->check.agrees_with, false);
    if (is_new) entry->second = is_sure_match(compare_again(entry->first, largest));
    if (entry->second) row->check.agrees_with = largest.first;
  }
}

Agreement OutputChecker::compare_again(std::int64_t variant, OutputClass& output_class) {
  try {
    const Job job = make_job(space_.resolve(variant, session_.device), session_.device, session_.compiler);
    Agreement agreement = session_.bench.check(job, {kept_output_of(output_class)});
    agreement = second_look_.after(agreement, job, output_class.job.value_or(Job{}));
    session_.bench.forget_output(job.id);
    return agreement;
  } catch (const RowFailure& failure) {
    return {std::nullopt, failure.what()};
  }
}

void OutputChecker::settle(const std::vector<Row*>& rows) {
  clear_first_rows(rows);
  rejoin_dropped_classes(rows);
  std::vector<Row*> undecided;
  std::ranges::copy_if(rows, std::back_inserter(undecided), [](const Row* row) { return row->status == Status::ok; });
  // Alone, it may only have been compared with itself.
  if (space_.study->first().verify.is_own_shape && undecided.size() == 1 && reference_ &&
      undecided.front()->work_group == reference_->plan.launches().front()->work_group)
    undecided.front()->check.verified = Verified::none;
  const auto majority = settle_by_majority(rows);
  if (classes_.empty()) return;
  const auto winner = majority ? std::ranges::find(classes_, *majority, &OutputClass::first)
                               : std::ranges::max_element(classes_, {}, &OutputClass::members);
  if (winner == classes_.end()) return;
  // Only now is it known which value to call the expected one.
  for (Row* row : undecided) {
    if (row->status == Status::ok || row->check.agrees_with == winner->first) continue;
    const Agreement agreement = compare_again(row->variant, *winner);
    if (!agreement.match) row->message += ": " + agreement.mismatch;
  }
}

}  // namespace warpsweep
