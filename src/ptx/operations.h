#pragma once

#include "ptx/sites.h"

namespace warpsweep::ptx {

// With an operation for each instruction of the listing.
counting::Code code_of(const Listing& listing, const std::vector<Site>& sites);

}  // namespace warpsweep::ptx
