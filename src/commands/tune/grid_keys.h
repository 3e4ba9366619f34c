#pragma once

#include <nlohmann/json_fwd.hpp>

#include "commands/tune/freedom.h"

// The keys of a config that give its shapes and its grid.
namespace warpsweep {

constexpr const char* grid_threads_parameter = "GRID_THREADS";

// All the launches that the freedom allows, with the program's own as the baseline.
nlohmann::ordered_json grid_keys_for(const capture::Geometry& own, const Freedom& freedom, bool varies_threads);

// One launch.
nlohmann::ordered_json grid_keys_for(const capture::Geometry& launch);

}  // namespace warpsweep
