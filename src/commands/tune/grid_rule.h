#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "capture/recording.h"
#include "results/row.h"

namespace warpsweep {

// How a captured launch's grid goes with another shape.
enum class GridRule {
  same_threads,  // A thread for each item.
  same_groups,   // A group for each item, whose threads share the work.
  any_size,      // The threads stride over the items.
  tied,          // No shape next to its own works.
};

// Sets a config's grid, shapes and baseline.
void set_grid(nlohmann::ordered_json& config, const capture::RecordedLaunch& launch, GridRule rule);

// Sets them to a few variants that tell the rules apart. The first is the launch itself.
void set_probes(nlohmann::ordered_json& config, const capture::RecordedLaunch& launch);

// From the rows of those variants. One launch's data may hide that threads are missing, so a rule that needs fewer of
// them also needs other evidence, such as that the code asks for the grid's size.
GridRule rule_shown_by(const capture::RecordedLaunch& launch, const std::vector<const Row*>& probes,
                       const std::function<bool()>& reads_grid_size);

}  // namespace warpsweep
