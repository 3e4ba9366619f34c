#include "capture/saving.h"

#include <algorithm>
#include <bit>

#include "capture/effort.h"
#include "capture/launch_site.h"
#include "capture/store.h"

namespace warpsweep::capture {
namespace {

// 1, 2, 3, 4, 6, 8, 12, 16 and so on.
bool is_sampled(std::uint64_t number) { return number >> std::countr_zero(number) <= 3; }

const PartOrders* part_for(const std::vector<PartOrders>& parts, std::size_t band) {
  const auto found = std::ranges::find(parts, band, &PartOrders::band);
  return found == parts.end() ? nullptr : &*found;
}

double worth_of(const Entry& entry) {
  if (orders().task == Task::survey) {
    const auto band = orders().rule.launch ? std::nullopt : std::optional(entry.band);
    return time_us_in(*read_tally(run_folder() / entry.kernel / tally_file), band);
  }
  const auto kernel = orders().kernels.find(entry.kernel);
  const PartOrders* part = kernel == orders().kernels.end() ? nullptr : part_for(kernel->second, entry.band);
  return part ? part->total_us : 0;
}

// Short launches vary by more than their own length.
bool is_far_longer(double time_us, double other_us, double ratio) {
  return time_us > ratio * other_us + timing_noise_us;
}

// A telling launch proves more, and gives way only to one that is unlike it in cost.
bool is_better(double time_us, bool is_telling, const Entry& old, bool is_longer) {
  constexpr double unlike_ratio = 4;
  if (is_telling == old.is_telling) return is_longer;
  return is_telling ? !is_far_longer(old.time_us, time_us, unlike_ratio)
                    : is_far_longer(time_us, old.time_us, unlike_ratio);
}

// Gives whether the launch is telling: it changes something, and leaves no array of nothing but zeros, as the first
// step of a simulation often does.
bool name_blobs(HeldLaunch& held) {
  constexpr std::uint64_t but_for_signs = 0x7fff'ffff'7fff'ffff;
  constexpr std::uint64_t flag_bytes = 64;
  bool has_void_output = false;
  for (std::size_t i = 0; i < held.launch.arguments.size(); ++i) {
    RecordedArgument& argument = held.launch.arguments[i];
    if (!argument.has_data()) continue;
    const Fingerprint before = held.fingerprint(i, Moment::before);
    const Fingerprint after = held.fingerprint(i, Moment::now);
    argument.before = blob_for(before, argument.bytes);
    if (after != before) argument.after = blob_for(after, argument.bytes);
    has_void_output |= argument.after && (after.set_bits & but_for_signs) == 0 && argument.bytes > flag_bytes;
  }
  return held.launch.changes_data() && !has_void_output;
}

}  // namespace

bool may_save(const KernelRecord& record, const Geometry& geometry, const Ticket& ticket) {
  if (orders().task == Task::save) {
    const PartOrders* part = part_for(record.parts, geometry.band());
    return part != nullptr && !part->classes.empty() && part->classes.front().geometry == geometry &&
           part->classes.front().longest_launch == ticket.in_class;
  }
  if (orders().task != Task::survey || !record.is_wanted) return false;
  if (orders().rule.launch) return ticket.in_kernel == orders().rule.launch;
  if (ticket.in_band == 1 || !is_sampled(ticket.in_band)) return ticket.in_band == 1;
  const double allowance_s = 0.5 + 0.1 * Effort::running_s();
  if (Effort::spent_s() < allowance_s) return true;
  // A kernel that has told nothing so far is the likeliest to do better later.
  const auto saved = Store(orders().store).entry(record.id, geometry.band());
  return saved && !saved->is_telling && (ticket.in_band <= 4 || Effort::spent_s() < 3 * allowance_s);
}

void save_if_better(const KernelRecord& record, HeldLaunch& held, double time_us) {
  const Store store(orders().store);
  const std::size_t band = held.launch.geometry.band();
  const auto old = store.entry(record.id, band);
  const bool is_named = orders().task == Task::save || orders().rule.launch;
  const bool is_longer = !old || is_named || is_far_longer(time_us, old->time_us, like_time_ratio);
  if (!is_longer && old->is_telling) return;
  if (!is_named) {
    const double band_us = time_us_in(record.tally(), band);
    if (band_us < least_band_share * time_us_in(record.tally(), std::nullopt)) return;
    constexpr std::uint64_t much_data_bytes = 16 << 20;
    if (orders().rule.kernel_pattern.empty() && band_us < least_share_with_much_data * program_us() &&
        held.launch.data_bytes() > much_data_bytes)
      throw PassingRefusal("it takes under 0.5% of the time, and has much data; choose it with --kernel");
  }
  const bool is_telling = name_blobs(held);
  if (old && !is_better(time_us, is_telling, *old, is_longer)) return;
  const Effort::Excused writing;
  if (!held.launch.site.function) held.launch.site = site_of(held.launch);
  store.add({record.id, band, time_us, is_telling}, held, worth_of);
}

}  // namespace warpsweep::capture
