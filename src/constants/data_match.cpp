#include "constants/data_match.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <vector>

namespace warpsweep::constants {
namespace {

// Empty at the end. The last value is filled up with zeros.
template <class Value>
std::vector<Value> next_piece(std::ifstream& file) {
  std::vector<Value> values(1 << 18);
  file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(Value)));
  values.resize((file.gcount() + sizeof(Value) - 1) / sizeof(Value));
  return values;
}

// Integers pass for tiny floats, and the low half of a double for a float of any size.
template <class Real>
bool looks_like(const std::filesystem::path& data) {
  constexpr Real largest = sizeof(Real) == 4 ? 1e20F : 1e30F;
  std::ifstream file(data, std::ios::binary);
  const std::vector<Real> values = next_piece<Real>(file);
  const auto odd = std::ranges::count_if(
      values, [&](Real value) { return value != 0 && !(std::abs(value) > 1 / largest && std::abs(value) < largest); });
  const auto filled = std::ranges::count_if(values, [](Real value) { return value != 0; });
  return file_size(data) % sizeof(Real) == 0 && 20 * odd <= filled;
}

template <class Real>
double median_size(std::vector<Real> values) {
  for (Real& value : values) value = std::isfinite(value) ? std::abs(value) : 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

template <class Real>
DataMatch match_floats(const std::filesystem::path& actual, const std::filesystem::path& expected, Margin margin) {
  constexpr double rounding = sizeof(Real) == 4 ? 0x1p-20 : 0x1p-44;  // Of a sum that is taken in another order.
  constexpr double loose = 0x1p-10;
  std::ifstream ours(actual, std::ios::binary);
  std::ifstream theirs(expected, std::ios::binary);
  DataMatch match;
  for (auto wanted = next_piece<Real>(theirs); !wanted.empty(); wanted = next_piece<Real>(theirs)) {
    const std::vector<Real> found = next_piece<Real>(ours);
    const double usual = median_size(wanted);  // A sum that cancels keeps the rounding of its terms.
    match.tally.values += std::ssize(wanted);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const Real value = found.at(i);
      if (value == wanted[i] || (std::isnan(value) && std::isnan(wanted[i]))) continue;
      const double gap = std::abs(value - wanted[i]) / std::max<double>(std::abs(wanted[i]), usual);
      match.largest_gap = std::max(match.largest_gap, gap);
      ++match.tally.unequal;
      // An integer among the floats looks like one that is not normal.
      match.tally.hopeless += !std::isfinite(gap) || (!std::isnormal(value) && !std::isnormal(wanted[i]));
      match.tally.differing += gap > std::max(margin.roundings * rounding, margin.rtol);
      match.tally.distant += gap > loose;
    }
  }
  match.roundings = match.largest_gap / rounding;
  return match;
}

}  // namespace

bool is_telling(const std::filesystem::path& data) {
  constexpr std::size_t few_words = 16;
  constexpr int many_runs_of_bits = 5;
  std::ifstream file(data, std::ios::binary);
  std::vector<std::uint32_t> words = next_piece<std::uint32_t>(file);
  const auto is_intricate = [](std::uint32_t word) { return std::popcount(word ^ (word >> 1U)) >= many_runs_of_bits; };
  if (words.size() <= 2 * few_words) return std::ranges::any_of(words, is_intricate);
  for (std::size_t changes = 0; !words.empty(); words = next_piece<std::uint32_t>(file)) {
    for (std::size_t i = 2; i < words.size(); ++i)
      changes += std::size_t{words[i] != words[i - 2]};  // A double has two.
    if (changes >= few_words) return true;
  }
  return false;
}

DataMatch match_data(const std::filesystem::path& actual, const std::filesystem::path& expected,
                     const std::set<Scalar>& floats, Margin margin) {
  if (!exists(actual) || !exists(expected)) return {{.unequal = 1, .differing = 1}};
  if (floats.contains(Scalar::f32) && looks_like<float>(expected)) return match_floats<float>(actual, expected, margin);
  if (floats.contains(Scalar::f64) && looks_like<double>(expected))
    return match_floats<double>(actual, expected, margin);
  return {{.kind = NumberKind::integer, .hopeless = 1}};
}

}  // namespace warpsweep::constants
