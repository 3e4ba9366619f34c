#include "commands/tune/buffer_types.h"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "commands/tune/captured_data.h"

namespace warpsweep {
namespace {

// Read as floats, indexes and pointers are tiny, time stamps are huge, and hashes have every size.
bool is_ordinary(Scalar scalar, std::uint64_t bits) {
  const long double size = std::abs(decode(scalar, bits));
  return size == 0 || (size > 1e-24 && size < (scalar == Scalar::f64 ? 1e24 : 1e18));
}

struct Field {
  std::int64_t values = 0;  // But for zeros.
  std::int64_t ordinary = 0;

  bool is_float() const { return values > 0 && 50 * ordinary >= 49 * values; }
  bool is_integer() const { return 10 * ordinary <= values; }
};

std::vector<Field> fields_of(const DataSample& sample, Scalar scalar, std::size_t count) {
  const unsigned bits = 8 * bytes_of(scalar);
  std::vector<Field> fields(count);
  for (const auto& [place, word] : sample) {
    for (unsigned part = 0; part < 64 / bits; ++part) {
      const std::uint64_t value = word >> (part * bits) & UINT64_MAX >> (64 - bits);
      Field& field = fields[(place * (64 / bits) + part) % count];
      field.values += int{value != 0};
      field.ordinary += int{value != 0 && is_ordinary(scalar, value)};
    }
  }
  return fields;
}

// The shortest struct in which some fields are floats, and all the others integers.
std::optional<BufferType> struct_of(const DataSample& sample, Scalar scalar) {
  constexpr std::size_t longest = 32;
  constexpr std::size_t least_structs = 4;
  for (std::size_t count = 2; count <= longest; ++count) {
    const std::vector<Field> fields = fields_of(sample, scalar, count);
    BufferType type{scalar, {std::ssize(fields)}};
    for (std::size_t at = 0; at < count; ++at) {
      if (fields[at].is_integer()) type.integers.at.insert(static_cast<std::int64_t>(at));
    }
    const auto floats = static_cast<std::size_t>(std::ranges::count_if(fields, &Field::is_float));
    if (floats > 0 && floats < count && floats + type.integers.at.size() == count) return type;
    if (8 * sample.size() < least_structs * count * bytes_of(scalar)) break;
  }
  return std::nullopt;
}

std::optional<BufferType> plain_or_struct_of(const DataSample& sample, Scalar scalar) {
  if (auto type = struct_of(sample, scalar)) return type;
  return fields_of(sample, scalar, 1).front().is_float() ? std::optional(BufferType{scalar}) : std::nullopt;
}

// The lower half of a float is as good as random. Halves pass for these too.
bool looks_narrow(const DataSample& sample) {
  const auto has_last_bits = [](const auto& entry) { return (entry.second & 0x3ff000003ffU) != 0; };
  const auto lower_halves = fields_of(sample, Scalar::bf16, 2);
  return std::ranges::all_of(lower_halves, &Field::is_float) &&
         4 * std::ranges::count_if(sample, has_last_bits) > std::ssize(sample);
}

}  // namespace

DataSample sample_of(const std::filesystem::path& before, const std::filesystem::path& after) {
  constexpr std::size_t enough = 4096;
  std::array files{std::ifstream(before, std::ios::binary), std::ifstream(after, std::ios::binary)};
  DataSample sample;
  for (std::uint64_t start = 0; files[0] && sample.size() < enough;) {
    const std::vector<std::uint64_t> olds = next_words(files[0]);
    const std::vector<std::uint64_t> news = next_words(files[1]);
    for (std::size_t i = 0; i < olds.size() && sample.size() < enough; ++i) {
      if (news.empty() ? olds[i] != 0 : news[i] != olds[i]) sample[start + i] = news.empty() ? olds[i] : news[i];
    }
    start += olds.size();
  }
  return sample;
}

std::optional<BufferType> floats_in(const DataSample& sample, const Contents& contents,
                                    std::optional<Scalar> narrow_float) {
  if (contents.floats.size() == 1) {
    const Scalar scalar = *contents.floats.begin();
    if (auto type = bytes_of(scalar) >= 4 ? struct_of(sample, scalar) : std::nullopt) return type;
    const auto is_tiny = [&](const auto& entry) {
      return std::abs(decode(scalar, entry.second)) < 1e-37 && entry.second != 0;
    };
    // Integers that pass through the registers of floats, or through a lock beside them, are no floats.
    const bool holds_integers = bytes_of(scalar) >= 4 &&
                                2 * std::ranges::count_if(sample, is_tiny) > std::ssize(sample) &&
                                !fields_of(sample, scalar, 1).front().is_float();
    if (!contents.has_others && !holds_integers) return BufferType{scalar};
  }
  if (looks_narrow(sample)) return BufferType{narrow_float.value_or(Scalar::bf16)};
  // A double such as 1.5 would pass for a zero and a float. An integer and a float would pass for a double.
  const bool has_low_halves = std::ranges::any_of(sample, [](const auto& entry) { return entry.second << 32U != 0; });
  const auto singles =
      has_low_halves || contents.floats.contains(Scalar::f32) ? plain_or_struct_of(sample, Scalar::f32) : std::nullopt;
  return singles ? singles : plain_or_struct_of(sample, Scalar::f64);
}

}  // namespace warpsweep
