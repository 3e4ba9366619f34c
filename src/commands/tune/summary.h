#pragma once

#include "commands/tune/tuning.h"

namespace warpsweep {

enum class Extent : std::uint8_t { one_screen, everything };

// What `capture` and `tune` print.
std::string summary_text(const Tuning& tuning, Extent extent, bool is_markdown = false);

// Its row of the table, and its remarks.
std::string kernel_text(const Tuning& tuning, const KernelSummary& kernel);

}  // namespace warpsweep
