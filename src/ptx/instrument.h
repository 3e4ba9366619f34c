#pragma once

#include "ptx/sites.h"

// Copies of a module whose listed kernels write the findings of counting/findings.h.
namespace warpsweep::ptx {

// `registers` is what the original takes, so that the copy fits wherever that does.
std::string counting_copy(const Listing& listing, const std::vector<Site>& sites, std::int64_t registers);

// It runs nearly as fast as the original.
std::string stamping_copy(const Listing& listing, std::int64_t registers);

}  // namespace warpsweep::ptx
