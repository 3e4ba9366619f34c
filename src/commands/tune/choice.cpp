#include "commands/tune/choice.h"

#include <algorithm>

#include "capture/saving.h"

namespace warpsweep {
namespace {

constexpr std::size_t least_kernels = 10;
constexpr double wanted_share = 0.96;  // Well over nine tenths, since a kernel may yet fail to replay.
constexpr std::size_t most_bands = 4;
constexpr double share_worth_a_run = 0.02;

std::vector<Band> bands_of(const KernelProfile& kernel) {
  std::vector<Band> bands;
  for (const LaunchClass& each : kernel.classes) {
    auto band = std::ranges::find(bands, each.geometry.band(), &Band::band);
    if (band == bands.end()) band = bands.insert(band, {each.geometry.band(), 0, each});
    band->total_us += each.total_us();
  }
  std::ranges::stable_sort(bands, std::greater{}, &Band::total_us);
  const auto minor = std::ranges::find_if(bands.begin() + 1, bands.end(), [&](const Band& band) {
    return band.total_us <= capture::least_band_share * kernel.total_us();
  });
  bands.resize(std::min<std::size_t>(minor - bands.begin(), most_bands));
  return bands;
}

}  // namespace

const capture::Entry* Holdings::find(const std::string& kernel, std::size_t band) const {
  const auto found =
      std::ranges::find_if(entries, [&](const auto& entry) { return entry.kernel == kernel && entry.band == band; });
  return found == entries.end() ? nullptr : &*found;
}

bool Holdings::has_any_of(const std::string& kernel) const {
  return std::ranges::count(entries, kernel, &capture::Entry::kernel) > 0;
}

std::vector<Choice> choose(const ProgramProfile& profile, const capture::SavingRule& rule, const Holdings& holdings) {
  const capture::Pattern pattern(rule.kernel_pattern);
  std::vector<const KernelProfile*> possible;
  double possible_us = 0;
  for (const KernelProfile& kernel : profile.kernels) {
    if (!pattern.matches(kernel.first) || holdings.refused_for_good.contains(kernel.id)) continue;
    possible.push_back(&kernel);
    possible_us += kernel.total_us();
  }
  const double total_us = profile.total_us();
  const double wanted_us = wanted_share * (possible_us >= wanted_share * total_us ? total_us : possible_us);
  std::vector<Choice> choices;
  for (double covered_us = 0; const KernelProfile* kernel : possible) {
    if (rule.kernel_pattern.empty() && choices.size() >= least_kernels && covered_us >= wanted_us) break;
    choices.push_back({kernel, bands_of(*kernel), covered_us < wanted_us});
    covered_us += kernel->total_us();
  }
  return choices;
}

std::optional<capture::Orders> orders_to_save(const std::vector<Choice>& choices, double program_us,
                                              const Holdings& holdings) {
  capture::Orders orders{.task = capture::Task::save};
  double lacking_us = 0;
  for (const auto& [kernel, bands, is_needed] : choices) {
    for (const auto& [band, total_us, costliest] : bands) {
      capture::PartOrders& part = orders.kernels[kernel->id].emplace_back(capture::PartOrders{band, total_us});
      const capture::Entry* saved = holdings.find(kernel->id, band);
      if (saved && costliest.typical_us() <= capture::like_time_ratio * saved->time_us + capture::timing_noise_us)
        continue;
      if (costliest.longest_launch == 0 || (!is_needed && total_us < capture::least_share_with_much_data * program_us))
        continue;
      part.classes.push_back({costliest.geometry, costliest.launches, costliest.longest_launch});
      lacking_us += total_us;
    }
  }
  return lacking_us > share_worth_a_run * program_us ? std::optional(orders) : std::nullopt;
}

}  // namespace warpsweep
