#pragma once

#include "results/results.h"

namespace warpsweep {

// One screen on one row: every limit with its evidence, and the advice.
std::string explanation_text(const Results& results, std::size_t row_index, bool has_color);

// "blur.cu:14 stores 32 sectors a warp where 4 would do; ...; that would gain about 4.7×"
std::string advice_in_words(const Advice& advice, const std::string& subject = "");  // That stands in for a line.

}  // namespace warpsweep
