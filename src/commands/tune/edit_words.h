// The line that tells the user what to change.
#pragma once

#include "commands/tune/part.h"

namespace warpsweep {

// For the part's best candidate. `unconfirmed` is why no run of the program could confirm anything.
std::string edit_for(const Part& part, const std::optional<std::string>& unconfirmed);
std::string confirmation_words(const Prospect& best, const std::optional<std::string>& unconfirmed);

std::string values_text(const triton::Values& values);  // "BLOCK=64, num_warps=4"
std::optional<std::string> text_of(const std::optional<capture::Sizes>& sizes);

}  // namespace warpsweep
