#pragma once

#include <functional>

#include "capture/effort.h"
#include "capture/held_launch.h"
#include "capture/kernel_record.h"

namespace warpsweep::capture {

// What the orders mean for one launch. A back end makes one before the launch, and nothing here throws.
class Visit {
 public:
  Visit(KernelRecord& record, const Geometry& geometry);  // Counts the launch.

  const Ticket& ticket() const { return ticket_; }
  KernelRecord& record() const { return *record_; }
  // For a launch into a pool. Its writes show where an array lies, which a later launch may read here and there.
  void learn_from_first_launch();
  std::optional<Purpose> purpose() const { return purpose_; }  // None where the launch need not be held.

  // Where there is a purpose. `hold` may throw a Refusal.
  void before(const std::function<std::unique_ptr<HeldLaunch>()>& hold);
  void refuse(const std::exception& why) const;  // In place of that.

  // What to launch in place of the program's sizes, if anything. Call `note_change` once that is done.
  const std::optional<Geometry>& change() const { return change_; }
  const Proposal& proposal() const { return part_->candidates.at(0); }  // Where there is a change.
  void note_change() const;

  void let_go() { held_.reset(); }  // Of a launch that cannot be waited for.
  bool is_saving() const { return held_ != nullptr; }
  // Where it is. `finish` waits for the launch, gives its time in nanoseconds, and may throw a Refusal.
  void after(const std::function<std::uint64_t()>& finish);

 private:
  void plan_confirmation(const Geometry& geometry);
  void plan_change(const Geometry& geometry);
  void run_trial(HeldLaunch& held);

  KernelRecord* record_;
  Ticket ticket_;
  std::optional<Purpose> purpose_;
  const PartOrders* part_ = nullptr;
  std::vector<std::optional<Geometry>> candidates_;
  bool is_timed_ = false;
  std::optional<Geometry> change_;
  std::unique_ptr<HeldLaunch> held_;
};

// What `apply` makes of a class that `tune` confirmed. Null where it stays.
const Proposal* confirmed_proposal(const KernelRecord& record, const Geometry& geometry);

}  // namespace warpsweep::capture
