#include "commands/tune/confirmation.h"

namespace warpsweep {
namespace {

constexpr double share_that_matters = 0.05;  // Of its kernel's time.

capture::PartOrders orders_for(const Part& part) {
  const SavedLaunch& saved = *part.saved;
  const KernelTraits traits = saved.traits();
  capture::PartOrders orders{.band = saved.band,
                             .rounding_bytes = static_cast<std::size_t>(traits.atomic_float_bytes),
                             .is_portable = saved.freedom.is_portable,
                             .prints = traits.prints || !saved.config.code().traits};
  std::ranges::copy(buffers_at(saved.launch(), traits.summed), std::back_inserter(orders.summed_outputs));
  for (const LaunchClass& each : saved.classes) {
    orders.total_us += each.total_us();
    const bool matters = each.total_us() >= share_that_matters * part.kernel->profile.total_us();
    orders.classes.push_back({each.geometry, each.launches, each.longest_launch, matters || orders.classes.empty()});
  }
  // Other launches may reach other memory, so only the parameters themselves keep their places.
  const std::set<std::size_t> read = buffers_at(saved.launch(), traits.read);
  for (const std::size_t buffer : buffers_at(saved.launch(), traits.written)) {
    if (traits.is_exact && !read.contains(buffer) && saved.launch().arguments[buffer].is_passed)
      orders.pure_outputs.push_back(buffer);
  }
  return orders;
}

}  // namespace

std::optional<capture::Orders> orders_to_confirm(const std::vector<Part>& parts, const capture::SavingRule& rule) {
  capture::Orders orders{.task = capture::Task::confirm, .rule = rule};
  for (const Part& part : parts) {
    const auto can_be_tried = [](const Prospect& each) { return each.proposal.can_be_swapped_in(); };
    if (std::ranges::none_of(part.proposals.candidates, can_be_tried)) continue;
    capture::PartOrders& own = orders.kernels[part.kernel->profile.id].emplace_back(orders_for(part));
    for (const Prospect& candidate : part.proposals.candidates) own.candidates.push_back(candidate.proposal);
  }
  return orders.kernels.empty() ? std::nullopt : std::optional(orders);
}

capture::PartOrders orders_to_apply(const Part& part, const std::vector<const Part*>& siblings) {
  const Prospect& best = part.proposals.candidates.front();
  capture::PartOrders orders = orders_for(part);
  orders.candidates = {best.proposal};
  for (capture::ClassOrders& each : orders.classes) {
    for (const ClassGain& gain : best.gains) {
      if (gain.launches.geometry != each.geometry) continue;
      each.is_settled = gain.is_confirmed;
      each.is_changed = each.is_settled && gain.speedup > 1;
    }
  }
  // Another launch stands for these, and has no edit.
  for (const Part* other : siblings) {
    if (!other->proposals.candidates.empty()) continue;
    for (const LaunchClass& each : other->saved->classes)
      orders.classes.push_back({.geometry = each.geometry, .is_settled = true});
  }
  return orders;
}

}  // namespace warpsweep
