#pragma once

#include "commands/probe/figures.h"

namespace warpsweep {

std::string profile_text(const CardProfile& profile);
std::string profile_json(const CardProfile& profile);

}  // namespace warpsweep
