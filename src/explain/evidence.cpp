#include "explain/evidence.h"

#include <nlohmann/json.hpp>

#include "base/enum_names.h"

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
namespace warpsweep::ptx {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line, kernel)
}  // namespace warpsweep::ptx

namespace warpsweep {

void to_json(nlohmann::json& json, CardPart part) { json = name_of(part); }
void from_json(const nlohmann::json& json, CardPart& part) {
  part = parse_enum<CardPart>("part", json.get<std::string>());
}
void to_json(nlohmann::json& json, Habit habit) { json = name_of(habit); }
void from_json(const nlohmann::json& json, Habit& habit) {
  habit = parse_enum<Habit>("habit", json.get<std::string>());
}
NLOHMANN_JSON_SERIALIZE_ENUM(Basis, {{Basis::plan, "plan"}, {Basis::ptx, "ptx"}, {Basis::machine_code, "machine_code"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cost, part, cause, time_us, waste_cause, waste_us, place, detail, habit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, busy_units_share, resident_share, longest_group_share, barrier_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Thinning, was_tried, resident, fewer, slowdown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Evidence, time_us, launch_us, units, groups, resident_warps,
                                                dram_efficiency, basis, costs, timeline, thinning,
                                                has_unpriced_products)
// NOLINTEND(misc-use-internal-linkage)

nlohmann::json json_of(const Evidence& evidence) { return evidence; }
Evidence evidence_from(const nlohmann::json& json) { return json.get<Evidence>(); }

}  // namespace warpsweep
