#include "results/recorded_energy.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

using Meter = RecordedEnergy::Meter;

// Ours, then the meters outside the card, which are the most exact, then the card's own, and last the host's.
constexpr auto meters = std::to_array<Meter>({{"energy_j", "watts"},
                                              {"ps_energy", "ps_power"},
                                              {"powersensor3_energy", "powersensor3_power"},
                                              {"powersensor2_energy", "powersensor2_power"},
                                              {"nvml_energy", "nvml_power"},
                                              {"nvidia_energy", "nvidia_power"},
                                              {"amdsmi_energy", "amdsmi_power"},
                                              {"rocm_energy", "rocm_power"},
                                              {"tegra_energy", "tegra_power"},
                                              {"xilinx_energy", "xilinx_power"},
                                              {"energy", "power"},
                                              {"rapl_energy", "rapl_power"},
                                              {"likwid_energy", "likwid_power"}});

// An observer that got no reading leaves 0.
std::optional<double> reading_of(const nlohmann::ordered_json& figures, const char* name) {
  const auto figure = figures.find(name);
  return figure != figures.end() && figure->is_number() && *figure > 0 ? std::optional(figure->get<double>())
                                                                       : std::nullopt;
}

}  // namespace

void RecordedEnergy::add_to(Row& row, const nlohmann::ordered_json& figures, const nlohmann::ordered_json& objective) {
  const auto& aim = objective.is_array() && objective.size() == 1 ? objective.front() : objective;
  for (const Meter& meter : meters) {
    if (aim == meter.energy) {
      meter_ = &meter;
      row.objective = Objective::energy;
    }
    if (meter_ == nullptr && (reading_of(figures, meter.energy) || reading_of(figures, meter.power))) meter_ = &meter;
  }
  if (meter_ == nullptr || !row.time) return;
  const double time_s = row.median_us() / 1e6;
  const auto joules = reading_of(figures, meter_->energy);
  const auto watts = reading_of(figures, meter_->power);
  if (watts) row.set_power(*watts);
  if (joules) row.energy = {.watts = watts.value_or(*joules / time_s), .energy_j = *joules};
}

}  // namespace warpsweep
