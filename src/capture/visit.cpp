#include "capture/visit.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "capture/saving.h"
#include "capture/store.h"
#include "capture/trial.h"

namespace warpsweep::capture {
namespace {

// Beside each class's first, longest and last launch, as many are tried as fit in this time, evenly over the run.
constexpr double spread_trials_s = 2.5;
// After this time, only the classes that matter are tried.
constexpr double minor_trials_s = 5;

struct KnownClass {
  const PartOrders* part;
  const ClassOrders* orders;
};

const KnownClass* known_class(const KernelRecord& record, const Geometry& geometry) {
  using Index = std::map<std::pair<const void*, Geometry>, KnownClass>;
  static const Index& index = *[] {
    auto* all = new Index;
    for (const auto& [id, parts] : orders().kernels) {
      for (const PartOrders& part : parts) {
        for (const ClassOrders& each : part.classes) (*all)[{&parts, each.geometry}] = {&part, &each};
      }
    }
    return all;
  }();
  const auto found = index.find({&record.parts, geometry});
  return found == index.end() ? nullptr : &found->second;
}

// Counts one more of the launches that could be tried, and gives the share of them that has come.
double advance_progress() {
  static std::atomic<std::uint64_t> seen = 0;
  static const std::uint64_t expected = [] {
    std::uint64_t sum = 0;
    for (const auto& [id, parts] : orders().kernels) {
      for (const PartOrders& part : parts) {
        for (const ClassOrders& each : part.classes) sum += each.launches;
      }
    }
    return sum;
  }();
  return std::min(static_cast<double>(++seen) / static_cast<double>(expected), 1.0);
}

std::optional<Geometry> swappable_change(const Proposal& proposal, const Geometry& geometry) {
  return proposal.can_be_swapped_in() ? proposal.change_for(geometry) : std::nullopt;
}

}  // namespace

const Proposal* confirmed_proposal(const KernelRecord& record, const Geometry& geometry) {
  const KnownClass* known = orders().task == Task::apply ? known_class(record, geometry) : nullptr;
  return known && known->orders->is_changed ? &known->part->candidates.at(0) : nullptr;
}

Visit::Visit(KernelRecord& record, const Geometry& geometry) : record_(&record), ticket_(record.count(geometry)) {
  if (may_save(record, geometry, ticket_)) purpose_ = Purpose::saving;
  if (record.parts.empty() || ticket_.tally == &record.tally().rest) return;
  if (orders().task == Task::confirm) plan_confirmation(geometry);
  if (orders().task == Task::apply) plan_change(geometry);
}

void Visit::learn_from_first_launch() {
  const bool saves = orders().task == Task::survey || orders().task == Task::save;
  if (saves && !purpose_ && ticket_.in_band == 1) purpose_ = Purpose::learning;
}

void Visit::plan_confirmation(const Geometry& geometry) {
  const KnownClass* known = known_class(*record_, geometry);
  if (!known) return;
  const ClassOrders& expected = *known->orders;
  const auto& trials = ticket_.tally->trials;
  const std::uint64_t number = ticket_.in_class;
  const bool is_untried =
      std::ranges::all_of(trials, [](const auto& each) { return each.agreed + each.differed + each.refused == 0; });
  const bool is_due =
      (is_untried && std::has_single_bit(number)) || number == expected.launches || number == expected.longest_launch;
  const bool has_time = Effort::spent_s() < spread_trials_s * advance_progress();
  const bool is_needed = is_due && (expected.matters || Effort::spent_s() < minor_trials_s);
  if (!has_time && !is_needed) return;
  part_ = known->part;
  is_timed_ = is_due || std::has_single_bit(number);
  for (std::size_t i = 0; i < part_->candidates.size(); ++i) {
    const auto other = trials.at(i).differed + trials.at(i).refused > 0
                           ? std::nullopt
                           : swappable_change(part_->candidates[i], geometry);
    if (candidates_.emplace_back(other)) purpose_ = Purpose::trial;
  }
}

// A change to the very same threads of a portable kernel holds for any input. Any other that `tune` confirmed is
// checked again now and then, and a class that it did not confirm gets only the first kind, after a check.
void Visit::plan_change(const Geometry& geometry) {
  const KnownClass* known = known_class(*record_, geometry);
  part_ = known ? known->part : &*nearest_part(record_->parts, geometry);
  const auto other = swappable_change(proposal(), geometry);
  const TrialTally& checks = ticket_.tally->trials.front();
  if (!other || checks.differed + checks.refused > 0) return;
  const bool holds_for_any_input =
      part_->is_portable && other->threads == geometry.threads && !proposal().changes_code();
  if (known && known->orders->is_settled) {
    if (!known->orders->is_changed) return;
    change_ = other;
    if (holds_for_any_input) return;
  } else if (!holds_for_any_input || checks.agreed > 0) {
    if (checks.time_ns < checks.own_ns) change_ = other;
    return;
  }
  const bool has_time = Effort::spent_s() < 1 + 0.05 * Effort::running_s() || (change_ && ticket_.in_class == 1);
  if (part_->prints || !std::has_single_bit(ticket_.in_class) || !has_time) return;
  candidates_ = {other};
  is_timed_ = checks.agreed == 0;
  purpose_ = Purpose::trial;
}

void Visit::run_trial(HeldLaunch& held) {
  using Outcome = TrialResult::Outcome;
  const bool is_applying = orders().task == Task::apply;
  const auto results = try_geometries(held, *part_, candidates_, is_timed_, record_->tally().is_in_trial);
  std::atomic_ref(ticket_.tally->last_tried) = ticket_.in_class;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const TrialResult& result = results[i];
    TrialTally& tally = ticket_.tally->trials.at(i);
    if (result.outcome == Outcome::differs) ++std::atomic_ref(tally.differed);
    if (result.outcome == Outcome::refused) ++std::atomic_ref(tally.refused);
    if (!result.agrees()) {
      change_.reset();
      continue;
    }
    // To agree on a launch that changes nothing counts only where the code and the sweep have shown the rest.
    const bool has_same_threads =
        candidates_[i].value_or(Geometry{}).threads == held.launch.geometry.threads && !part_->candidates.at(i).rebuild;
    if (!result.is_telling && (is_applying || !part_->is_portable || !has_same_threads)) continue;
    std::atomic_ref(tally.own_ns) += result.own_ns;
    std::atomic_ref(tally.time_ns) += result.time_ns;
    ++std::atomic_ref(tally.agreed);
    if (is_applying && result.time_ns < result.own_ns) change_ = candidates_[i];
  }
}

void Visit::before(const std::function<std::unique_ptr<HeldLaunch>()>& hold) {
  try {
    std::unique_ptr<HeldLaunch> held = hold();
    if (purpose_ == Purpose::trial) return run_trial(*held);
    held_ = std::move(held);
  } catch (const std::exception& error) {
    refuse(error);
  }
}

void Visit::refuse(const std::exception& why) const {
  if (!orders().store.empty() && purpose_ != Purpose::learning) Store(orders().store).refuse(record_->id, why);
}

void Visit::note_change() const { ++std::atomic_ref(ticket_.tally->changed_launches); }

void Visit::after(const std::function<std::uint64_t()>& finish) {
  const std::unique_ptr<HeldLaunch> held = std::move(held_);
  try {
    const std::uint64_t time_ns = [&] {
      const Effort::Excused waiting;
      return finish();
    }();
    held->narrow_down(time_ns);
    if (purpose_ == Purpose::saving) save_if_better(*record_, *held, static_cast<double>(time_ns) / 1000);
  } catch (const std::exception& error) {
    refuse(error);
  }
}

}  // namespace warpsweep::capture
