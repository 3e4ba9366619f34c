#include "capture/geometry.h"

#include <algorithm>
#include <bit>

namespace warpsweep::capture {

std::int64_t groups_for(std::int64_t threads, std::int64_t size) {
  return (threads + size - 1) / std::max<std::int64_t>(size, 1);
}

std::int64_t product_of(const Sizes& sizes) {
  std::int64_t product = 1;
  for (const std::int64_t size : sizes) {
    if (__builtin_mul_overflow(product, size, &product)) return INT64_MAX;
  }
  return product;
}

std::optional<Sizes> Geometry::groups() const {
  if (!work_group) return std::nullopt;
  Sizes counts{};
  for (std::size_t axis = 0; axis < counts.size(); ++axis)
    counts.at(axis) = groups_for(threads.at(axis), work_group->at(axis));
  return counts;
}

std::size_t Geometry::band() const { return std::bit_width(static_cast<std::uint64_t>(product_of(threads))) / 2; }

std::int64_t shared_growth(const Geometry& own, const Geometry& other) {
  if (!own.work_group || !other.work_group) return 1;
  return groups_for(product_of(*other.work_group), product_of(*own.work_group));
}

Geometry geometry_of(const Sizes& groups, const Sizes& work_group, std::int64_t shared_bytes) {
  Geometry geometry{.work_group = work_group, .shared_bytes = shared_bytes};
  for (std::size_t axis = 0; axis < groups.size(); ++axis) {
    geometry.threads.at(axis) = groups.at(axis) * work_group.at(axis);
    if (geometry.threads.at(axis) > 1) geometry.dimensions = static_cast<std::int64_t>(axis) + 1;
  }
  return geometry;
}

}  // namespace warpsweep::capture
