#include "worker/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/enum_names.h"

namespace warpsweep {
namespace {

// A sum of integers wraps round as it would in the kernel. Floats are folded in a wider type, which adds no error.
std::uint64_t folded_lane(const std::vector<std::uint64_t>& parts, std::size_t lane, const Buffer& buffer,
                          Scalar result_type) {
  const Scalar scalar = buffer.type.scalar;
  std::uint64_t bits = buffer.reduce == Reduce::sum ? 0 : parts[lane];
  long double result = decode(scalar, bits);
  for (std::size_t i = lane; i < parts.size(); i += buffer.type.lanes) {
    const long double part = decode(scalar, parts[i]);
    if (buffer.reduce == Reduce::sum) {
      result += part;
      bits += parts[i];
    } else if (std::isnan(part) || (buffer.reduce == Reduce::min ? part < result : part > result)) {
      result = part;
      bits = parts[i];
    }
  }
  if (result_type == Scalar::f64) return std::bit_cast<std::uint64_t>(static_cast<double>(result));
  return result_type == Scalar::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(result)) : bits;
}

// Unsigned numbers in the order of the values. Applied to a key, `is_key` gives the bits again.
std::uint64_t sorting_key(std::uint64_t bits, Scalar scalar, bool is_key) {
  const std::uint64_t sign = is_signed(scalar) ? sign_bit(scalar) : 0;
  const bool is_negative_float = is_float(scalar) && ((bits & sign) != 0) != is_key;
  return bits ^ (is_negative_float ? sign | (sign - 1) : sign);
}

// Rounding could swap two elements whose first keys are close, but it leaves indexes alone.
std::vector<std::int64_t> whole_lanes_first(const std::vector<std::uint64_t>& values, const ElementType& type) {
  std::vector<std::int64_t> lanes(type.lanes);
  std::iota(lanes.begin(), lanes.end(), 0);
  std::ranges::stable_partition(lanes, [&](std::int64_t lane) {
    for (std::size_t i = lane; i < values.size() && is_float(type.scalar); i += type.lanes) {
      if (const long double value = decode(type.scalar, values[i]); value != std::floor(value)) return false;
    }
    return true;
  });
  return lanes;
}

// `order` is that in which their lanes decide.
std::vector<std::uint64_t> sorted_elements(const std::vector<std::uint64_t>& keys,
                                           const std::vector<std::int64_t>& order) {
  // The first key is kept beside each element, since it nearly always decides.
  std::vector<std::pair<std::uint64_t, const std::uint64_t*>> elements;
  for (std::size_t i = 0; i < keys.size(); i += order.size()) elements.emplace_back(keys[i + order.front()], &keys[i]);
  std::ranges::sort(elements, [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    const auto lane = std::ranges::find_if(order, [&](std::int64_t i) { return a.second[i] != b.second[i]; });
    return lane != order.end() && a.second[*lane] < b.second[*lane];
  });
  std::vector<std::uint64_t> sorted;
  sorted.reserve(keys.size());
  for (const auto& [first, element] : elements) sorted.insert(sorted.end(), element, element + order.size());
  return sorted;
}

}  // namespace

Output::Output(SupportKernels& support, GuardedBuffer& buffer, const Plan& plan, Pattern poison)
    : support_(&support),
      description_(buffer.description()),
      extent_(extent_of(buffer.region(), description_, plan)),
      poison_(buffer.poison_bits(poison)),
      source_(&buffer.memory()) {
  if (description_.reduce != Reduce::none) fold();
  if (description_.order == Order::any) sort();
}

void Output::sort() {
  const Scalar scalar = region().scalar;
  const std::int64_t lanes = description_.type.lanes;
  std::vector<std::uint64_t> keys = support_->read_bits(region(), 0, region().scalars);
  const std::vector<std::int64_t> order = whole_lanes_first(keys, description_.type);
  for (std::uint64_t& key : keys) key = sorting_key(key, scalar, false);
  if (lanes == 1) {
    boost::sort::spreadsort::integer_sort(keys.begin(), keys.end());
  } else {
    keys = sorted_elements(keys, order);
  }
  const std::size_t size = bytes_of(scalar);
  std::string bytes(keys.size() * size + sizeof(std::uint64_t), '\0');
  for (std::size_t at = 0; const std::uint64_t key : keys) {
    const std::uint64_t bits = sorting_key(key, scalar, true);
    std::memcpy(&bytes[std::exchange(at, at + size)], &bits, sizeof bits);  // The next one overwrites the surplus.
  }
  bytes.resize(keys.size() * size);
  extent_.region = {hold(bytes), scalar, 0, region().scalars, region().row_scalars};
}

Memory* Output::hold(const std::string& bytes) {
  own_ = support_->device().allocate(std::ssize(bytes), Space::global);
  support_->device().write(*own_, 0, bytes);
  return own_.get();
}

void Output::fold() {
  const std::vector<std::uint64_t> parts = support_->read_bits(region(), 0, region().scalars);
  for (std::int64_t i = 0; i < std::ssize(parts) && description_.fill.kind == Fill::Kind::none; ++i) {
    if (parts[i] == poison_) poisoned_parts_.push_back(i);
  }
  // A sum of small floats soon passes their range.
  const Scalar scalar = is_float(region().scalar) ? std::max(region().scalar, Scalar::f32) : region().scalar;
  const std::int64_t lanes = description_.type.lanes;
  std::string bytes;
  for (std::int64_t lane = 0; lane < lanes; ++lane)
    bytes.append(std::bit_cast<std::array<char, 8>>(folded_lane(parts, lane, description_, scalar)).data(),
                 bytes_of(scalar));
  extent_ = {{hold(bytes), scalar, 0, lanes, lanes}, lanes};
}

void Output::detach() {
  if (own_) return;
  own_ = support_->device().allocate(description_.bytes(), Space::global);
  support_->device().copy(*source_, *own_, 0, description_.bytes(), 0);
  extent_.region.memory = own_.get();
  extent_.region.offset_bytes = 0;
}

double Output::magnitude_at(double share) {
  constexpr std::size_t fewest = 10;
  if (!magnitudes_) magnitudes_ = support_->sample_magnitudes(region());
  const std::size_t count = magnitudes_->size();
  return count < fewest ? 0 : magnitudes_->at(static_cast<std::size_t>(share * static_cast<double>(count)));
}

std::string Output::place(std::int64_t scalar_index) const {
  if (description_.order == Order::any) return "once sorted, " + place_in(description_, scalar_index);
  if (description_.reduce == Reduce::none) return place_in(description_, scalar_index);
  return fmt::format("the {} of '{}'{}", name_of(description_.reduce), description_.name,
                     description_.type.lanes > 1 ? fmt::format(" lane {}", scalar_index) : "");
}

NoiseMap Output::noise() {
  if (!noise_) {
    const std::int64_t bytes = region().scalars * NoiseMap::bytes_per_value;
    noise_ = support_->device().allocate(bytes, Space::global);
    support_->fill({noise_.get(), Scalar::u32, 0, bytes / 4}, {Fill::Kind::constant}, 0);
  }
  return {noise_.get(), region().row_scalars};
}

}  // namespace warpsweep
