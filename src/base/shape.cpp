#include "base/shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace warpsweep {

std::int64_t Shape::total() const {
  std::int64_t product = 1;
  for (const std::int64_t size : sizes) {
    if (__builtin_mul_overflow(product, size, &product)) return std::numeric_limits<std::int64_t>::max();
  }
  return product;
}

std::size_t Shape::dimensions() const {
  std::size_t count = sizes.size();
  while (count > 1 && sizes.at(count - 1) == 1) --count;
  return count;
}

std::string Shape::text() const {
  return fmt::to_string(fmt::join(sizes.begin(), sizes.begin() + static_cast<std::ptrdiff_t>(dimensions()), "x"));
}

Shape parse_shape(std::string_view text) {
  const std::vector<std::string> parts = split(boost::replace_all_copy(lowercase(text), "×", "x"), 'x');
  Shape shape;
  bool valid = parts.size() <= shape.sizes.size();
  for (std::size_t axis = 0; valid && axis < parts.size(); ++axis) {
    const std::string digits = trimmed(parts[axis]);
    const char* const last = digits.data() + digits.size();
    const auto [end, error] = std::from_chars(digits.data(), last, shape.sizes.at(axis));
    valid = error == std::errc() && end == last && shape[axis] >= 0;
  }
  if (!valid) {
    throw InputError(fmt::format("'{}' is not a shape: write one to three whole numbers, such as 128 or 32x8", text));
  }
  return shape;
}

}  // namespace warpsweep
