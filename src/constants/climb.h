// Looks for the fastest values of some constants, by doubling and halving. It sees only numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace warpsweep::constants {

using Values = std::vector<std::int64_t>;  // One for each constant.

// Tries each of `steps`, which are reached from `from`. It gives their times, and none for one that failed.
using TrySteps =
    std::function<std::vector<std::optional<double>>(const Values& from, const std::vector<Values>& steps)>;

// `own` and its time are the start. It tries no values twice, and at most `most_tries` in all.
Values climb(const Values& own, double own_us, std::size_t most_tries, const TrySteps& try_steps);

}  // namespace warpsweep::constants
