#pragma once

#include "results/results.h"

namespace warpsweep {

struct Figure {
  std::string name;
  std::string title;
  std::optional<double> value;
  std::string unit;
  std::optional<double> ceiling;  // In theory, where the chip is known.
};

struct LatencyPoint {
  std::int64_t bytes = 0;
  double latency_ns = 0;
  std::optional<double> cycles;
};

// A card in figures, from the rows of the studies under probe/.
struct CardProfile {
  DeviceInfo device;
  std::vector<Figure> figures;
  std::vector<LatencyPoint> latency;
  std::vector<LatencyPoint> levels;  // Each level's latency, and the largest footprint that still has it.
};

CardProfile profile_of(const DeviceInfo& device, const std::vector<Row>& rows);

// The plateaus of a latency curve.
std::vector<LatencyPoint> levels_of(const std::vector<LatencyPoint>& curve);

}  // namespace warpsweep
