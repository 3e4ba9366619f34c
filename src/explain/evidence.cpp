#include "explain/evidence.h"

#include <nlohmann/json.hpp>

#include "base/enum_names.h"

template <class Enum>
  requires requires(Enum value) { warpsweep::names_of(value); }
struct nlohmann::adl_serializer<Enum> {
  static void to_json(nlohmann::json& json, Enum value) { json = warpsweep::name_of(value); }
  static void from_json(const nlohmann::json& json, Enum& value) {
    value = warpsweep::parse_enum<Enum>("name", json.get<std::string>());
  }
};

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
namespace warpsweep::counting {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line, kernel)
}  // namespace warpsweep::counting

namespace warpsweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cost, part, cause, time_us, waste_cause, waste_us, place, detail, habit,
                                                access)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Readings, has_dram_bytes, waiting_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, busy_units_share, resident_share, longest_group_share, barrier_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Thinning, was_tried, resident, fewer, slowdown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Evidence, time_us, launch_us, units, groups, resident_warps,
                                                dram_efficiency, basis, costs, timeline, thinning, readings,
                                                has_unpriced_products)
// NOLINTEND(misc-use-internal-linkage)

nlohmann::json json_of(const Evidence& evidence) { return evidence; }
Evidence evidence_from(const nlohmann::json& json) { return json.get<Evidence>(); }

}  // namespace warpsweep
