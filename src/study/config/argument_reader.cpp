#include "study/config/argument_reader.h"

#include <fmt/format.h>

#include "base/enum_names.h"
#include "study/config/axis_reader.h"
#include "study/config/captured_keys_reader.h"

namespace warpsweep {
namespace {

template <class Enum>
Enum enum_at(const JsonNode& node, const std::string& key, Enum otherwise) {
  const auto found = node.find(key);
  return found ? located(found->where(), [&] { return parse_enum<Enum>(key, found->text()); }) : otherwise;
}

enum class Filter { nearest, linear };
constexpr auto names_of(Filter /*tag*/) { return std::array{"nearest", "linear"}; }

Sampler read_sampler(const JsonNode& node) {
  node.allow_keys({"filter", "address", "normalized", "as_float"});
  const auto flag = [&](const char* key) { return node.find(key) && node.at(key).boolean(); };
  const Sampler sampler{enum_at(node, "filter", Filter::nearest) == Filter::linear, flag("normalized"),
                        flag("as_float"), enum_at(node, "address", Address::clamp)};
  if (sampler.address >= Address::wrap && !sampler.normalized)
    throw node.error("wrap and mirror need \"normalized\": true");
  return sampler;
}

FillSpec read_fill(const JsonNode& node) {
  using Kind = Fill::Kind;
  const std::string where = node.where();
  if (node.is_object()) {
    node.allow_keys({"random", "file"});
    if (node.members().size() != 1) throw node.error("give one of 'random' and 'file'");
    if (const auto file = node.find("file")) return {Kind::file, {file->text_template()}, where};
    if (node.items_at("random").size() != 2) throw node.error("'random' takes [LOW, HIGH]");
    return {Kind::random, node.expressions_at("random"), where};
  }
  if (!node.is_text()) return {Kind::constant, {node.expression()}, where};
  const std::string word = lowercase(trimmed(node.text()));
  if (word == "random") return {Kind::random, {}, where};
  if (word == "permutation") return {Kind::permutation, {}, where};
  if (word == "iota") return {Kind::iota, {}, where};
  if (word == "zero") return {Kind::constant, {Expression("0", where)}, where};
  if (is_identifier(word))
    throw node.error(unknown_name("fill", node.text(), {"random", "permutation", "zero", "iota"}));
  return {Kind::constant, {node.expression()}, where};
}

std::int64_t read_address(const JsonNode& node) {
  const std::string text = node.is_text() ? lowercase(trimmed(node.text())) : "";
  const std::string digits = text.starts_with("0x") ? text.substr(2) : "";
  const bool is_hex = digits.size() <= 15 && digits.find_first_not_of("0123456789abcdef") == std::string::npos;
  const std::int64_t address = is_hex ? std::strtoll(digits.c_str(), nullptr, 16) : 0;
  if (address < address_block) throw node.error(R"(an address is text such as "0x7f3a40000000")");
  return address;
}

void read_placing_keys(const JsonNode& node, ArgumentSpec& spec) {
  const std::string space = spec.space ? lowercase(trimmed(spec.space->text())) : "";
  if (const auto address = node.find("address")) spec.address = read_address(*address);
  if (const auto variable = node.find("variable")) spec.variable = variable->text();
  if (spec.address && spec.space && space != "pinned")
    throw node.error("a buffer with an 'address' takes no 'space' but 'pinned'");
  if (!spec.variable.empty() && spec.space) throw node.error("a buffer with a 'variable' takes no 'space'");
  if (const auto native = node.find("native")) spec.native = read_native_layout(*native);
  if (spec.native && (space != "texture" || !node.find("count")))
    throw node.error("'native' needs the space 'texture', and a 'count'");
  if (const auto integers = node.find("integers")) spec.integers = read_integer_fields(*integers);
  if (node.find("integers") && (!node.find("count") || node.find("reduce") || node.find("order")))
    throw node.error("'integers' needs a 'count', and no 'reduce' or 'order'");
  if (const auto type = node.find("passed_as"))
    spec.passed_as = located(type->where(), [&] { return parse_element_type(type->text()); });
}

void read_buffer_keys(const JsonNode& node, ArgumentSpec& spec) {
  if (const auto count = node.expression_at("count")) spec.extent = {*count};
  if (node.find("extent")) {
    spec.extent = node.expressions_at("extent");
    if (spec.extent.empty() || spec.extent.size() > 3)
      throw node.at("extent").error("an extent has one to three sizes");
  } else if (node.find("pitch")) {
    throw node.error("'pitch' needs an 'extent'");
  }
  spec.pitch = node.expression_at("pitch");
  spec.role = enum_at(node, "role", Role::input);
  spec.reduce = enum_at(node, "reduce", Reduce::none);
  if (const auto fill = node.find("fill")) spec.fill = read_fill(*fill);
  read_placing_keys(node, spec);
  const bool is_result = spec.role == Role::output || spec.role == Role::inout;
  if (spec.reduce != Reduce::none && !is_result) throw node.error("'reduce' needs the role 'output' or 'inout'");
  spec.order = enum_at(node, "order", Order::fixed);
  if (spec.order == Order::any && (spec.reduce != Reduce::none || !is_result))
    throw node.error("'order' needs the role 'output' or 'inout', and no 'reduce'");
  // A queue is seldom full.
  if (spec.order == Order::any && spec.role == Role::output && !spec.fill)
    spec.fill = FillSpec{Fill::Kind::constant, {Expression("0", spec.where)}, spec.where};
  spec.has_row_table = node.find("row_pointers") && node.at("row_pointers").boolean();
  if (const auto map = node.find("tensor_map")) {
    map->allow_keys({"box", "swizzle"});
    spec.box = map->expressions_at("box");
    spec.swizzle = map->expression_at("swizzle");
    if (spec.box.size() != spec.extent.size())
      throw map->error("'box' needs a size for each of the buffer's dimensions");
  }
  if (int{spec.has_row_table} + int{!spec.box.empty()} + int{spec.space.has_value()} > 1)
    throw node.error("give only one of 'row_pointers', 'tensor_map' and 'space'");
}

ArgumentSpec read_argument(const JsonNode& node) {
  node.allow_keys({"name",         "type",       "value",  "count",    "extent",    "pitch",   "role",     "fill",
                   "space",        "reduce",     "when",   "sampler",  "fields",    "address", "variable", "order",
                   "row_pointers", "tensor_map", "native", "integers", "passed_as", "part"});
  ArgumentSpec spec{node.at("name").text(), node.where(), node.at("type").text_template()};
  check_identifier(spec.name, node.at("name").where());
  spec.when = node.expression_at("when");
  if (const auto space = node.find("space")) spec.space = space->text_template();
  if (const auto sampler = node.find("sampler")) spec.sampler = read_sampler(*sampler);

  const std::string type = lowercase(trimmed(spec.type.text()));
  if (type == "sampler") {
    node.allow_keys({"name", "type", "when", "sampler"});
  } else if (type == "null") {
    node.allow_keys({"name", "type", "when"});
    spec.is_null = true;
  } else if (const auto part = node.find("part")) {
    node.allow_keys({"name", "type", "when", "part"});
    spec.part = read_part(*part);
  } else if (type == "struct") {
    node.allow_keys({"name", "type", "when", "fields"});
    spec.fields = read_arguments(node.at("fields").items());
    if (spec.fields.empty()) throw node.error("a struct needs at least one field");
    if (std::ranges::any_of(spec.fields, [](const ArgumentSpec& field) { return field.is_null || field.part; }))
      throw node.error("a struct's field cannot be 'null' or a 'part'");
  } else if (int{node.find("value").has_value()} + int{node.find("count").has_value()} +
                 int{node.find("extent").has_value()} !=
             1) {
    throw node.error(
        fmt::format("'{}' needs exactly one of 'value' (a scalar), 'count' and 'extent' (a buffer)", spec.name));
  } else if (node.find("value")) {
    node.allow_keys({"name", "type", "when", "value", "space"});
    spec.value = node.expressions_at("value");
    if (spec.value.empty()) throw node.at("value").error("the list is empty");
  } else {
    if (node.find("fields")) throw node.error("'fields' needs the type 'struct'");
    read_buffer_keys(node, spec);
  }
  return spec;
}

}  // namespace

std::vector<ArgumentSpec> read_arguments(const std::vector<JsonNode>& nodes) {
  std::vector<ArgumentSpec> arguments;
  for (const JsonNode& node : nodes) {
    ArgumentSpec spec = read_argument(node);
    for (const ArgumentSpec& earlier : arguments) {
      // Two may share a name where `when` picks between them.
      if (earlier.name == spec.name && !(earlier.when && spec.when))
        throw node.error(fmt::format("the name '{}' is used twice", spec.name));
    }
    arguments.push_back(std::move(spec));
  }
  return arguments;
}

}  // namespace warpsweep
