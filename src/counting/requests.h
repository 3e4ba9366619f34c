#pragma once

#include <span>

#include "counting/code.h"

namespace warpsweep::counting {

// The piece of memory that a site's atomics crowd most.
struct HottestPiece {
  double turns = 0;     // For each request.
  double requests = 0;  // The share that reach it.
};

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
  double collisions = 0;    // The most lanes with one address.
  double sector_turns = 0;  // The same for each sector, summed.
  HottestPiece hottest_sector;
  HottestPiece hottest_slice;                 // Neighbouring sectors queue at the same slice of the L2 cache.
  std::optional<std::uint64_t> stride_bytes;  // Between neighbouring lanes, where most requests have the same.
};

// `capability` is 90 for sm_90.
std::vector<RequestCost> request_costs(const std::vector<Site>& sites, std::span<const Record> log, int capability);

}  // namespace warpsweep::counting
