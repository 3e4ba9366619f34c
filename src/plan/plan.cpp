#include "plan/plan.h"

#include <algorithm>

namespace warpsweep {

std::int64_t Launch::dynamic_shared_bytes() const {
  std::int64_t total = shared_bytes;
  for (const Argument& argument : arguments) total += argument.shared_bytes;
  return total;
}

std::vector<const Launch*> Plan::launches() const {
  std::vector<const Launch*> found;
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<Launch>(&step)) found.push_back(launch);
  }
  return found;
}

std::size_t Plan::queues() const {
  std::size_t last = 0;
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<Launch>(&step)) last = std::max(last, launch->queue);
    if (const auto* transfer = std::get_if<Transfer>(&step)) last = std::max(last, transfer->queue);
  }
  return last + 1;
}

std::int64_t Plan::footprint_bytes() const {
  std::int64_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes();
  return total;
}

std::set<AddressRange> Plan::fixed_ranges() const {
  std::set<AddressRange> ranges;
  for (const Buffer& buffer : buffers) {
    if (buffer.placement) ranges.insert(buffer.placement->with_guards);
  }
  return ranges;
}

bool Plan::has_outputs() const { return std::ranges::any_of(buffers, &Buffer::is_compared); }

}  // namespace warpsweep
