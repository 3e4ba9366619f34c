#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "counting/place.h"
#include "explain/card_part.h"
#include "explain/cause.h"
#include "results/row_parts.h"

namespace warpsweep {

// A way of writing a line that has a cure of its own.
enum class Habit : std::uint8_t {
  none,
  narrow_access,
  neighbouring_fields,
  irregular_addresses,
  chasing_pointers,
  passing_through_double,
};
constexpr auto names_of(Habit /*tag*/) {
  return std::array{"none",
                    "narrow_access",
                    "neighbouring_fields",
                    "irregular_addresses",
                    "chasing_pointers",
                    "passing_through_double"};
}

// The time that one source line takes of one part of the card, if nothing else held it up.
struct Cost {
  CardPart part{};
  Cause cause{};
  double time_us = 0;
  Cause waste_cause{};
  double waste_us = 0;  // Of time_us: what a better access pattern, say, would save.
  counting::Place place;
  std::string detail;  // Continues "This line ...". It is about the waste, where the cost can have one.
  Habit habit = Habit::none;
  std::string access;  // Likewise, about its width.
};

// From the stamps of every warp's start and end.
struct Timeline {
  double busy_units_share = 0;     // Of the units and the time. 0 where no stamps were taken.
  double resident_share = 0;       // Of the threads that could have been resident.
  double longest_group_share = 0;  // Of the time.
  double barrier_share = 0;        // Of the threads' time.
};

// The same launch with fewer groups resident in each unit.
struct Thinning {
  bool was_tried = false;
  std::int64_t resident = 0;
  std::int64_t fewer = 0;  // 0 where there cannot be fewer.
  double slowdown = 0;
};

// From the hardware's counters, where they were asked for.
struct Readings {
  bool has_dram_bytes = false;  // DRAM's costs then add up to those.
  double waiting_share = 0;     // Of the warps' time, for the results of earlier instructions.
};

// All that a row's reason rests on.
struct Evidence {
  double time_us = 0;
  double launch_us = 0;
  std::int64_t units = 0;
  std::int64_t groups = 0;     // 0 unless there is exactly one launch.
  double resident_warps = 0;   // In a unit.
  double dram_efficiency = 1;  // The measured ceiling over the bus's peak, against which a share is stated.
  Basis basis = Basis::stated;
  std::vector<Cost> costs;
  Timeline timeline;
  Thinning thinning;
  Readings readings;
  bool has_unpriced_products = false;  // The tensor cores may be its limit, whatever the costs say.
};

nlohmann::json json_of(const Evidence& evidence);
Evidence evidence_from(const nlohmann::json& json);

}  // namespace warpsweep
