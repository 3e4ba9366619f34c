#include "commands/tune/captured_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

// None where JSON cannot hold one of the lanes exactly.
std::optional<Json> lanes_of(const std::vector<std::uint8_t>& bytes, Scalar scalar) {
  Json lanes = Json::array();
  for (std::size_t offset = 0; offset < bytes.size(); offset += bytes_of(scalar)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], bytes_of(scalar));
    const long double number = decode(scalar, bits);
    if (is_float(scalar) ? !std::isfinite(number) : number > INT64_MAX) return std::nullopt;
    lanes.push_back(is_float(scalar) ? Json(static_cast<double>(number)) : Json(static_cast<std::int64_t>(number)));
  }
  return lanes.size() == 1 ? lanes.front() : lanes;
}

// Empty at the end of the file. A last part of a word is filled up with zeros.
std::vector<std::uint64_t> next_words(std::ifstream& file) {
  std::vector<std::uint64_t> words(1 << 16);
  file.read(reinterpret_cast<char*>(words.data()), std::ssize(words) * 8);
  words.resize((file.gcount() + 7) / 8);
  return words;
}

std::vector<std::uint64_t> telling_words(const fs::path& before, const fs::path& after) {
  constexpr std::size_t enough = 4096;
  std::array files{std::ifstream(before, std::ios::binary), std::ifstream(after, std::ios::binary)};
  std::vector<std::uint64_t> words;
  for (auto olds = next_words(files[0]); !olds.empty() && words.size() < enough; olds = next_words(files[0])) {
    const std::vector<std::uint64_t> news = next_words(files[1]);
    for (std::size_t i = 0; i < olds.size() && words.size() < enough; ++i) {
      if (news.empty() ? olds[i] != 0 : news[i] != olds[i]) words.push_back(news.empty() ? olds[i] : news[i]);
    }
  }
  return words;
}

// Read as floats, indexes and pointers are tiny, and hashes have every size.
bool is_ordinary(Scalar scalar, std::uint64_t bits) {
  const long double size = std::abs(decode(scalar, bits));
  return size == 0 || (size > 1e-24 && size < 1e24);
}

}  // namespace

Json value_keys(const std::vector<std::uint8_t>& bytes, const std::optional<ElementType>& type) {
  if (type && std::ssize(bytes) % type->bytes() == 0) {
    if (const auto lanes = lanes_of(bytes, type->scalar))
      return {{"type", ElementType{type->scalar, std::ssize(bytes) / bytes_of(type->scalar)}.name()},
              {"value", *lanes}};
  }
  const ElementType word{bytes.size() % 4 == 0 ? Scalar::u32 : Scalar::u8};
  Json fields = Json::array();
  for (const Json& bits : lanes_of(bytes, word.scalar).value_or(Json()))
    fields.push_back({{"name", fmt::format("word{}", fields.size())}, {"type", word.name()}, {"value", bits}});
  return {{"type", "struct"}, {"fields", fields}};
}

bool has_only_non_numbers(const fs::path& file, Scalar scalar) {
  std::ifstream stream(file, std::ios::binary);
  bool has_any = false;
  for (auto words = next_words(stream); !words.empty(); words = next_words(stream)) {
    for (const std::uint64_t word : words) {
      for (unsigned shift = 0; shift < 64 && word != 0; shift += 8 * bytes_of(scalar)) {
        const long double value = decode(scalar, word >> shift);
        if (std::isfinite(value) && value != 0) return false;
        has_any |= value != 0;
      }
    }
  }
  return has_any;
}

Scalar likely_type(const fs::path& before, const fs::path& after) {
  const std::vector<std::uint64_t> words = telling_words(before, after);
  const auto hold_for_nearly_all = [&](const auto& test) {
    return !words.empty() && 50 * std::ranges::count_if(words, test) >= 49 * std::ssize(words);
  };
  // The lower half of a float is as good as random. Half floats pass for these too, with the same last bit.
  if (hold_for_nearly_all([](std::uint64_t word) {
        return std::ranges::all_of(std::array{0U, 16U, 32U, 48U},
                                   [&](unsigned shift) { return is_ordinary(Scalar::bf16, word >> shift); });
      }) &&
      4 * std::ranges::count_if(words, [](std::uint64_t word) { return (word & 0x3ffU) != 0; }) > std::ssize(words))
    return Scalar::bf16;
  // A double such as 1.5 would pass for a zero and a float.
  const bool has_low_halves = std::ranges::any_of(words, [](std::uint64_t word) { return word << 32U != 0; });
  if (has_low_halves && hold_for_nearly_all([](std::uint64_t word) {
        return is_ordinary(Scalar::f32, word) && is_ordinary(Scalar::f32, word >> 32U);
      }))
    return Scalar::f32;
  return hold_for_nearly_all([](std::uint64_t word) { return is_ordinary(Scalar::f64, word); }) ? Scalar::f64
                                                                                                : Scalar::u32;
}

}  // namespace warpsweep
