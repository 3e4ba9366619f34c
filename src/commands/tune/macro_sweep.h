// A second study for a saved launch, whose rivals are its source with other values of its macros.
#pragma once

#include <functional>

#include "commands/tune/part.h"

namespace warpsweep {

// Writes it beside the launch's own config, under the name that `claim_study` gives. None where there is nothing to
// try. `shapes` are those of --work-group.
std::optional<MacroSweep> write_macro_sweep(const Part& part, const std::vector<Shape>& shapes, bool is_warm,
                                            const std::function<std::string()>& claim_study);

}  // namespace warpsweep
