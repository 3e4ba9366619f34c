#pragma once

#include <string>

#include "capture/kernel_record.h"

// The card's own stamps of each kernel's start and end, which CUPTI delivers later and in batches.
namespace warpsweep::cuda {

void start_timing();
void take_times();  // Of the launches that have ended.

// A launch is known by the number of the call that made it, or else, as in a graph, by its kernel's symbol.
void expect_launch(std::uint32_t correlation, capture::KernelRecord& record);
// False where another kernel has that symbol, so that each launch of this one must be expected.
bool expect_kernel(const std::string& symbol, capture::KernelRecord& record);

}  // namespace warpsweep::cuda
