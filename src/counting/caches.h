#pragma once

#include <span>

#include "counting/code.h"

// A cache that holds a sample of the lines, in the same share of its room, misses as often as the whole one.
namespace warpsweep::counting {

struct CacheSizes {
  double l1_bytes = 0;
  double l2_bytes = 0;
};

// A site's traffic, scaled up from the sampled lines.
struct Misses {
  double l1_sectors = 0;  // On the watched unit.
  double dram_read_bytes = 0;
  double dram_written_bytes = 0;
};

struct CacheTraffic {
  std::vector<Misses> sites;
  double footprint_bytes = 0;   // Of all the sectors that were read or written.
  double first_read_bytes = 0;  // Of those whose first use was a read.
  double written_bytes = 0;
};

CacheTraffic replay_caches(const std::vector<Site>& sites, const CountingHeader& header, std::span<const Record> log,
                           const CacheSizes& sizes);

}  // namespace warpsweep::counting
