#include "worker/overlap.h"

#include <algorithm>

namespace warpsweep {
namespace {

std::int64_t width_of(const OutputExtent& extent) { return extent.region.row_scalars / extent.lanes; }
std::int64_t height_of(const OutputExtent& extent) { return extent.region.scalars / extent.region.row_scalars; }

// Only the larger side's own groups can have rounded it up: by their threads, or by what one row of them covers.
bool differ_by_rounding(const OutputExtent& one, const OutputExtent& other, auto size_of) {
  const auto& [smaller, larger] = std::ranges::minmax(one, other, {}, size_of);
  const std::int64_t size = size_of(larger);
  const std::int64_t tile = std::min<std::int64_t>(size / std::max<std::int64_t>(larger.fewest_groups, 4), 1024);
  return size - size_of(smaller) < std::max(larger.group_threads, tile);
}

Region cropped(Region region, std::int64_t row_scalars, std::int64_t rows) {
  if (region.pitch_bytes == 0) region.pitch_bytes = region.row_scalars * bytes_of(region.scalar);
  region.row_scalars = row_scalars;
  region.scalars = row_scalars * rows;
  return region;
}

}  // namespace

OutputExtent extent_of(const Region& region, const Buffer& buffer, const Plan& plan) {
  OutputExtent extent{region, buffer.type.lanes};
  if (plan.required_extents) extent.required = plan.required_extents->at(buffer.name);
  for (const Launch* launch : plan.launches()) {
    extent.group_threads = std::max(extent.group_threads, launch->work_group.total());
    for (std::size_t axis = 0; axis < launch->groups.dimensions(); ++axis)
      extent.fewest_groups = std::min(extent.fewest_groups, launch->groups[axis]);
  }
  return extent;
}

std::int64_t Overlap::index_in_actual(std::int64_t index) const {
  return index / actual.row_scalars * whole_row_scalars + index % actual.row_scalars;
}

std::optional<Overlap> overlap_of(const OutputExtent& actual, const OutputExtent& expected) {
  Overlap overlap{actual.region, expected.region, actual.region.row_scalars};
  if (actual.region.scalars == expected.region.scalars) return overlap;
  const std::int64_t row_scalars = std::min(actual.region.row_scalars, expected.region.row_scalars);
  const std::int64_t rows = std::min(height_of(actual), height_of(expected));
  // The same values cut into rows of another length have little of a rectangle in common.
  const bool is_one_picture =
      rows > 1 && 2 * row_scalars * rows > std::min(actual.region.scalars, expected.region.scalars);
  const auto& required = expected.required;
  const bool covers_picture =
      required ? row_scalars >= (*required)[0] * expected.lanes && rows >= (*required)[1]
               : differ_by_rounding(actual, expected, width_of) && differ_by_rounding(actual, expected, height_of);
  if (is_one_picture && covers_picture) {
    overlap.whole_expected_row_scalars = expected.region.row_scalars;
    overlap.actual = cropped(actual.region, row_scalars, rows);
    overlap.expected = cropped(expected.region, row_scalars, rows);
    return overlap;
  }
  const auto elements_of = [](const OutputExtent& extent) { return extent.region.scalars / extent.lanes; };
  const bool covers_all = required ? actual.region.scalars >= required->total() * expected.lanes
                                   : differ_by_rounding(actual, expected, elements_of);
  return covers_all ? std::optional(overlap) : std::nullopt;
}

}  // namespace warpsweep
