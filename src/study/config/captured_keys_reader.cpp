#include "study/config/captured_keys_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/size_limits.h"

namespace warpsweep {
namespace {

std::int64_t number_within(const JsonNode& node, std::int64_t least, std::int64_t most) {
  const Value value = node.value();
  if (!value.is_integer() || value.integer() < least || value.integer() > most)
    throw node.error(fmt::format("give a whole number from {} to {}", least, most));
  return value.integer();
}

std::vector<std::uint32_t> words_at(const JsonNode& node, const std::string& key) {
  constexpr std::size_t most_words = 24;  // Each of the driver's descriptions has room for so many.
  std::vector<std::uint32_t> words;
  for (const JsonNode& item : node.items_at(key)) words.push_back(number_within(item, 0, UINT32_MAX));
  if (words.size() > most_words) throw node.at(key).error(fmt::format("give at most {} words", most_words));
  return words;
}

}  // namespace

NativeLayout read_native_layout(const JsonNode& node) {
  constexpr std::int64_t most_levels = 32;
  node.allow_keys({"kind", "format", "channels", "extent", "levels"});
  NativeLayout layout{number_within(node.at("kind"), 0, UINT32_MAX), number_within(node.at("format"), 0, UINT32_MAX),
                      number_within(node.at("channels"), 1, UINT16_MAX)};
  const std::vector<JsonNode> sizes = node.at("extent").items();
  if (sizes.size() != layout.extent.size()) throw node.at("extent").error("give three sizes");
  for (std::int64_t texels = 1, axis = 0; const JsonNode& size : sizes)
    texels *=
        std::max<std::int64_t>(layout.extent.at(axis++) = number_within(size, 0, limits::buffer_bytes / texels), 1);
  if (const auto levels = node.find("levels")) layout.levels = number_within(*levels, 0, most_levels);
  return layout;
}

IntegerFields read_integer_fields(const JsonNode& node) {
  constexpr std::int64_t longest_struct = 256;
  node.allow_keys({"every", "at"});
  IntegerFields fields{number_within(node.at("every"), 1, longest_struct)};
  for (const JsonNode& item : node.at("at").items()) fields.at.insert(number_within(item, 0, fields.every - 1));
  return fields;
}

PartSpec read_part(const JsonNode& node) {
  node.allow_keys({"of", "offset", "bytes"});
  const std::int64_t offset = number_within(node.at("offset"), 0, limits::buffer_bytes);
  return {node.at("of").text(), {offset, offset + number_within(node.at("bytes"), 1, limits::buffer_bytes)}};
}

std::vector<TextureObject> read_texture_objects(const JsonNode& config, const std::vector<ArgumentSpec>& arguments) {
  constexpr std::int64_t last_handle = 1 << 20;  // A card has no room for more.
  std::vector<TextureObject> objects;
  for (const JsonNode& node : config.items_at("texture_objects")) {
    node.allow_keys({"handle", "surface", "array", "resource", "reading", "view"});
    const std::int64_t previous = objects.empty() ? 0 : objects.back().handle;
    const auto array = node.find("array");
    objects.push_back({number_within(node.at("handle"), previous + 1, last_handle),
                       node.find("surface") && node.at("surface").boolean(), array ? array->text() : "",
                       words_at(node, "resource"), words_at(node, "reading"), words_at(node, "view")});
    const auto is_named = [&](const ArgumentSpec& each) { return each.name == objects.back().array && each.native; };
    if (array && std::ranges::none_of(arguments, is_named))
      throw array->error("name a buffer that has the key 'native'");
  }
  return objects;
}

}  // namespace warpsweep
