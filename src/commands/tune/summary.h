#pragma once

#include "commands/tune/tuning.h"

namespace warpsweep {

// What `capture` prints, or with a tuning, `tune`.
std::string summary_text(const Capture& capture, const Tuning* tuning);
std::string summary_json(const Capture& capture, const Tuning* tuning);

}  // namespace warpsweep
