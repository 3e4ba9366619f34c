#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/seam/device.h"

namespace warpsweep::cuda {

// Hardware counters of the current context, through CUPTI's range profiler. Throws RowFailure with the cure.
class CounterReader : public Handle {
 public:
  // The card has too few counters for one pass, so `prepare` and `run` are called once for each.
  // A counter that the chip lacks reads NaN.
  virtual std::vector<double> read(const std::vector<std::string>& counters, const std::function<void()>& prepare,
                                   const std::function<void()>& run) = 0;
};

std::unique_ptr<CounterReader> open_counters(std::int64_t device_index);

}  // namespace warpsweep::cuda
