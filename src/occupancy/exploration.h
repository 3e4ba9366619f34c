#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/shape.h"
#include "occupancy/architecture.h"
#include "occupancy/curves.h"
#include "occupancy/model.h"
#include "occupancy/steps.h"
#include "occupancy/waves.h"

namespace warpsweep::occupancy {

struct Query {
  Target target;
  std::string label;  // Which kernel or variant; may be empty.
  Shape work_group;
  Usage usage;  // Its threads are taken from `work_group`.
  std::optional<std::int64_t> grid_groups;
  std::optional<std::int64_t> spill_bytes;
  std::string error;    // Why the usage is unknown, such as a compiler's message. Nothing is computed then.
  std::string refusal;  // Why the kernel itself rules this shape out; empty where it does not.
};

struct Answer {
  Query query;
  std::optional<Occupancy> result;  // Empty where the query has an error.
  std::vector<Step> steps;
  std::optional<Waves> waves;  // Needs the grid and the target's units.
  std::vector<Curve> curves;
};

// One answer per query, in order.
using Exploration = std::vector<Answer>;
Exploration explore(const std::vector<Query>& queries);

// For the terminal: tables, steps and waves, and with `charts` the curves as bars.
std::string exploration_text(const Exploration& exploration, bool charts);

// One document, ending in a newline.
std::string exploration_json(const Exploration& exploration);

// Unquoted cells: what is unknown is empty, and lists are joined by ';'.
struct TidyTable {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

TidyTable row_table(const Exploration& exploration);
TidyTable curve_table(const Exploration& exploration);  // One row per point.

}  // namespace warpsweep::occupancy
