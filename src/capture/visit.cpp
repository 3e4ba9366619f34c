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
constexpr double spread_trials_s = 1.5;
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

}  // namespace

std::optional<Geometry> confirmed_change(const KernelRecord& record, const Geometry& geometry) {
  const KnownClass* known = orders().task == Task::apply ? known_class(record, geometry) : nullptr;
  if (!known || !known->orders->is_changed) return std::nullopt;
  return known->part->candidates.at(0).geometry_for(geometry);
}

Visit::Visit(KernelRecord& record, const Geometry& geometry) : record_(&record), ticket_(record.count(geometry)) {
  if (may_save(record, geometry, ticket_)) purpose_ = Purpose::saving;
  if (record.parts.empty() || ticket_.tally == &record.tally().rest) return;
  if (orders().task == Task::confirm) plan_confirmation(geometry);
  if (orders().task == Task::apply) plan_change(geometry);
}

void Visit::plan_confirmation(const Geometry& geometry) {
  const KnownClass* known = known_class(*record_, geometry);
  if (!known) return;
  const ClassOrders& expected = *known->orders;
  const auto& trials = ticket_.tally->trials;
  const std::uint64_t number = ticket_.in_class;
  const bool is_untried =
      std::ranges::all_of(trials, [](const auto& each) { return each.agreed + each.differed == 0; });
  const bool is_due =
      (is_untried && std::has_single_bit(number)) || number == expected.launches || number == expected.longest_launch;
  const bool has_time = Effort::spent_s() < spread_trials_s * advance_progress();
  if (!has_time && !(is_due && (expected.matters || Effort::spent_s() < minor_trials_s))) return;
  part_ = known->part;
  for (std::size_t i = 0; i < part_->candidates.size(); ++i) {
    const auto other = trials.at(i).differed > 0 ? std::nullopt : part_->candidates[i].geometry_for(geometry);
    if (candidates_.emplace_back(other == geometry ? std::nullopt : other)) purpose_ = Purpose::trial;
  }
}

// A class that `tune` did not confirm is changed only where the very same threads run, and a check agrees.
void Visit::plan_change(const Geometry& geometry) {
  change_ = confirmed_change(*record_, geometry);
  if (change_) return;
  const KnownClass* known = known_class(*record_, geometry);
  part_ = known ? known->part : &*nearest_part(record_->parts, geometry);
  if (!part_->is_portable || (known && known->orders->is_settled)) return;
  const auto other = part_->candidates.at(0).geometry_for(geometry);
  const TrialTally& checks = ticket_.tally->trials.front();
  if (!other || other == geometry || other->threads != geometry.threads || checks.differed > 0) return;
  if (checks.agreed > 0) {
    if (checks.time_ns < checks.own_ns) change_ = other;
  } else if (std::has_single_bit(ticket_.in_class) && Effort::spent_s() < 1 + 0.05 * Effort::running_s()) {
    candidates_ = {other};
    purpose_ = Purpose::trial;
  }
}

void Visit::run_trial(HeldLaunch& held) {
  const std::vector<TrialResult> results = try_geometries(held, *part_, candidates_, record_->tally().open_trial);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const TrialResult& result = results[i];
    TrialTally& tally = ticket_.tally->trials.at(i);
    if (!candidates_[i]) continue;
    if (!result.agrees) ++std::atomic_ref(tally.differed);
    // `tune` has the sweep's word for a launch that changes nothing, and `apply` has none.
    if (!result.agrees || (orders().task == Task::apply && !result.is_telling)) continue;
    std::atomic_ref(tally.own_ns) += result.own_ns;
    std::atomic_ref(tally.time_ns) += result.time_ns;
    ++std::atomic_ref(tally.agreed);
    if (orders().task == Task::apply && result.time_ns < result.own_ns) change_ = candidates_[i];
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
  if (!orders().store.empty()) Store(orders().store).refuse(record_->id, why);
}

void Visit::note_change() const { ++std::atomic_ref(ticket_.tally->changed_launches); }

void Visit::after(const std::function<std::uint64_t()>& finish) {
  const std::unique_ptr<HeldLaunch> held = std::move(held_);
  try {
    const std::uint64_t time_ns = [&] {
      const Effort::Excused waiting;
      return finish();
    }();
    save_if_better(*record_, *held, static_cast<double>(time_ns) / 1000);
  } catch (const std::exception& error) {
    refuse(error);
  }
}

}  // namespace warpsweep::capture
