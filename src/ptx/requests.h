#pragma once

#include <span>

#include "ptx/instrument.h"

namespace warpsweep::ptx {

// What one warp's access at a site costs, as the mean over the sampled ones.
struct RequestCost {
  double samples = 0;
  Space space = Space::global;  // For a generic site, what most of its addresses were.
  double useful_bytes = 0;
  double addresses = 0;  // Distinct ones.
  double sectors = 0;
  double lines = 0;
  double passes = 0;  // Through the 32 banks of shared memory or the L1 cache.
  double fewest_passes = 0;
  double collisions = 0;        // The most lanes with one address.
  double sector_turns = 0;      // The same for each sector, summed.
  double hottest_turns = 0;     // That, on the one sector that the most requests share.
  double hottest_requests = 0;  // The share of the requests that reach it.
};

std::vector<RequestCost> request_costs(const std::vector<Site>& sites, std::span<const Record> log);

}  // namespace warpsweep::ptx
