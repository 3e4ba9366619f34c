#include "sweep/second_look.h"

#include <utility>

namespace warpsweep {

// None where there is nothing to compare with.
std::optional<Agreement> SecondLook::check(Trial& trial, const Job& job, const Job& expected) {
  const auto [entry, is_new] = trial.expected.try_emplace(expected.id);
  std::optional<Job>& wide_expected = entry->second;
  try {
    if (is_new) bench_.keep(wide_expected.emplace(trial.fills.applied_to(expected)));
  } catch (const RowFailure&) {
    wide_expected.reset();
  }
  if (!wide_expected) return std::nullopt;
  const Job wide = trial.fills.applied_to(job);
  const std::string lead = trial.fills.description();
  try {
    Agreement found = bench_.check(wide, {wide_expected->id});
    bench_.forget_output(wide.id);
    found.mismatch.insert(0, found.match ? "" : lead);
    found.doubt.text.insert(0, found.doubt ? lead : "");
    return found;
  } catch (const RowFailure& failure) {
    if (failure.status != Status::timeout) throw failure.led_by(lead);
    return Agreement{.match = wide_expected->id, .doubt = {DoubtCause::narrower_range, lead + "it runs far longer"}};
  }
}

// What fails only on negative integers may be right for counts and indexes.
std::optional<Agreement> SecondLook::check_leniently(const Job& job, const Job& expected) {
  if (!widest_) return std::nullopt;
  if (!without_negative_counts_) return check(*widest_, job, expected);
  Trial& widest = *widest_;
  Trial& narrower = *without_negative_counts_;
  std::string symptom;
  try {
    auto found = check(widest, job, expected);
    if (!found || found->match) return found;
    symptom = found->mismatch;
  } catch (const RowFailure& failure) {
    symptom = failure.what();
  }
  Agreement found = check(narrower, job, expected).value_or(Agreement{.match = expected.id});
  found.doubt = {DoubtCause::narrower_range, symptom};
  return found;
}

Agreement SecondLook::after(Agreement first, const Job& job, const Job& expected) {
  if (!first.match) return first;
  if (const auto fills = std::exchange(has_chosen_, true) ? std::nullopt : WideFills::borne_by(expected, bench_)) {
    widest_ = {*fills};
    if (const auto narrower = fills->without_negative_counts()) without_negative_counts_ = {*narrower};
  }
  const std::optional<Agreement> second = check_leniently(job, expected);
  if (second && !second->match) return {.mismatch = second->mismatch};
  if (second) first.doubt = doubt_after_both(first.doubt, second->doubt);
  return first;
}

void SecondLook::forget(const Job& expected) {
  const auto forget_in = [&](std::optional<Trial>& trial) {
    if (!trial) return;
    if (const auto& wide = trial->expected[expected.id]) bench_.forget_output(wide->id);
    trial->expected.erase(expected.id);
  };
  forget_in(widest_);
  forget_in(without_negative_counts_);
}

}  // namespace warpsweep
