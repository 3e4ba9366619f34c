#include "commands/tune/captured_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include "base/error.h"
#include "base/files.h"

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

}  // namespace

std::vector<std::uint64_t> next_words(std::ifstream& file) {
  std::vector<std::uint64_t> words(1 << 16);
  file.read(reinterpret_cast<char*>(words.data()), std::ssize(words) * 8);
  words.resize((file.gcount() + 7) / 8);
  return words;
}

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

void add_flaws(const fs::path& file, Scalar scalar, std::uint64_t most) {
  // An odd distance, so that they fall on every place in a group.
  const std::uint64_t words_apart = std::max<std::uint64_t>(509, file_size(file) / 8 / most) | 1U;
  std::uint64_t next = 0;
  const fs::path draft = file.string() + ".part";
  std::ifstream original(file, std::ios::binary);
  std::ofstream flawed(draft, std::ios::binary);
  for (auto words = next_words(original); !words.empty(); words = next_words(original)) {
    for (; next < words.size(); next += words_apart)
      words[next] = is_float(scalar) ? encode(scalar, Value(3.0)) : words[next] ^ 1U;
    next -= words.size();
    flawed.write(reinterpret_cast<const char*>(words.data()), std::ssize(words) * 8);
  }
  if (!flawed.flush()) throw OutputError(fmt::format("cannot write {}: {}", draft.string(), system_error_text()));
  resize_file(draft, file_size(file));
  rename(draft, file);
}

bool differ_mostly_in_last_places(const fs::path& before, const fs::path& after, Scalar scalar) {
  constexpr std::int64_t enough = 1 << 16;
  const auto bits = static_cast<unsigned>(8 * bytes_of(scalar));
  const std::uint64_t most_steps = bits > 16 ? 8 : 1;
  const std::uint64_t mask = UINT64_MAX >> (64 - bits);
  std::ifstream old_file(before, std::ios::binary);
  std::ifstream new_file(after, std::ios::binary);
  std::int64_t changed = 0;
  std::int64_t near = 0;
  for (auto olds = next_words(old_file); !olds.empty() && changed < enough; olds = next_words(old_file)) {
    const std::vector<std::uint64_t> news = next_words(new_file);
    for (std::size_t i = 0; i < std::min(olds.size(), news.size()); ++i) {
      for (unsigned shift = 0; shift < 64 && olds[i] != news[i]; shift += bits) {
        const auto [low, high] = std::minmax({(olds[i] >> shift) & mask, (news[i] >> shift) & mask});
        changed += std::int64_t{low != high};
        near += std::int64_t{low != high && low != 0 && high - low <= most_steps};
      }
    }
  }
  return 2 * near > changed;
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

}  // namespace warpsweep
