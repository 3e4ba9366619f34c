#include "commands/init/shader_arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "commands/init/names.h"
#include "study/expression/blank.h"

namespace warpsweep::init {
namespace {

std::int64_t vectors_in(const Slot& block) {
  std::int64_t count = 0;
  for (const Member& member : block.members) count += member.is_used ? std::ssize(member.offsets) : 0;
  return count;
}

// A uniform block with too many values to list is a buffer too.
std::vector<const Slot*> data_slots(const ShaderInterface& shader) {
  std::vector<const Slot*> slots;
  for (const Slot& slot : shader.slots) {
    const bool is_table = slot.kind == Slot::Kind::uniform && vectors_in(slot) > 48;
    if (slot.is_used && (slot.kind == Slot::Kind::storage || slot.is_texture() || is_table)) slots.push_back(&slot);
  }
  return slots;
}

std::string in_code(const Slot& slot, const std::string& path) {
  return slot.instance.empty() || slot.kind != Slot::Kind::storage ? path : slot.instance + "." + path;
}

// By the array that it ends with.
Variable buffer_for(const Slot& slot) {
  const auto is_open = [](const Member& member) { return member.stride > 0 && member.length == 0 && member.is_used; };
  const auto open = std::ranges::find_if(slot.members, is_open);
  const Member& last = open == slot.members.end() ? slot.members.back() : *open;
  const std::string array = last.path.substr(0, last.path.find_first_of("[."));
  Variable buffer{
      .name = slot.instance.empty() ? array : slot.instance,
      .path = in_code(slot, array),
      .type = {last.type.scalar, last.type.lanes == 3 && last.stride != last.type.bytes() ? 4 : last.type.lanes},
      .is_pointer = true,
      .is_const = slot.is_read_only,
      .space = slot.kind == Slot::Kind::uniform ? Space::constant : Space::global};
  const auto is_alike = [&](const Member& member) {
    return member.type.scalar == last.type.scalar || !member.path.starts_with(array);
  };
  const ElementType lane{std::ranges::all_of(slot.members, is_alike) ? last.type.scalar : Scalar::u8};
  if (last.stride == 0 || last.length > 0) {
    buffer.type = lane;
    const std::int64_t bytes = last.offsets.front() + std::max(last.stride * last.length, last.type.bytes());
    buffer.length = (slot.bytes > 0 ? slot.bytes : bytes) / lane.bytes();
  } else if (last.stride > buffer.type.bytes()) {
    buffer.kind = Variable::Kind::record;
    buffer.fields.resize(last.stride / lane.bytes(), {.type = lane});
  }
  return buffer;
}

void add_values(std::vector<Variable>& variables, const Slot& block) {
  for (const Member& member : block.members) {
    if (!member.is_used || std::ranges::count(variables, member.name(), &Variable::name) > 0) continue;
    const ElementType whole{member.type.scalar, member.type.lanes * std::ssize(member.offsets)};
    const bool is_one = find_element_type(whole.name()).has_value();
    for (std::size_t i = 0; i < (is_one ? 1 : member.offsets.size()); ++i) {
      variables.push_back({.name = is_one ? member.name() : fmt::format("{}_{}", member.name(), i),
                           .path = is_one ? member.path : fmt::format("{}[{}]", member.path, i),
                           .type = is_one ? whole : member.type});
    }
  }
}

std::string sizes_of_grid(const Sizes& sizes, std::size_t dimensions) {
  Tokens sides(dimensions, blank_mark);
  for (std::size_t axis = 0; axis < dimensions && sizes.grid().size() >= dimensions; ++axis)
    sides[axis] = sizes.grid()[axis].text();
  return fmt::format(R"(["{}"])", fmt::join(sides, R"(", ")"));
}

ArgumentDraft texture_draft(const std::string& name, const Slot& slot, const Body& body, const Sizes& sizes) {
  const auto is_given_to = [&](const Tokens& call) { return !std::ranges::search(body.code, call).empty(); };
  ArgumentDraft argument{.guesses = {slot.has_format ? "the extent" : "the type and the extent"}};
  argument.set("name", name);
  argument.set("type", slot.texel.name());
  const std::size_t flat = slot.form == TextureForm::line ? 1 : 2;
  argument.keys.emplace_back("extent",
                             sizes_of_grid(sizes, slot.is_solid || slot.form == TextureForm::layers ? 3 : flat));
  argument.set("space", "texture");
  if (slot.kind != Slot::Kind::image) {
    argument.keys.emplace_back("sampler", R"({ "filter": "nearest", "address": "clamp" })");
  } else if (slot.is_write_only ||
             (is_given_to({"imageStore", "(", slot.name}) && !is_given_to({"imageLoad", "(", slot.name}))) {
    argument.set("role", "output");
  } else if (!slot.is_read_only &&
             (!is_given_to({"imageLoad", "(", slot.name}) || is_given_to({"imageStore", "(", slot.name}))) {
    argument.set("role", "inout");
  }
  return argument;
}

}  // namespace

std::vector<Variable> variables_of(const ShaderInterface& shader) {
  const std::vector<const Slot*> data = data_slots(shader);
  std::vector<Variable> values;
  for (const Slot& slot : shader.slots) {
    if (slot.kind != Slot::Kind::storage && std::ranges::count(data, &slot) == 0) add_values(values, slot);
  }
  std::vector<Variable> variables;
  for (const Slot* slot : data) {
    Variable variable =
        slot->is_texture() ? Variable{Variable::Kind::texture, slot->name, slot->name} : buffer_for(*slot);
    if (slot->elements > 1) variable.name += fmt::format("_{}", slot->element);
    while (std::ranges::count(variables, variable.name, &Variable::name) +
               std::ranges::count(values, variable.name, &Variable::name) >
           0)
      variable.name += "_";
    variables.push_back(std::move(variable));
  }
  variables.insert(variables.end(), values.begin(), values.end());
  return variables;
}

std::vector<ArgumentDraft> guess_shader_arguments(const ShaderInterface& shader, const std::vector<Variable>& variables,
                                                  const Body& body, const Sizes& sizes, const Language& language) {
  std::vector<ArgumentDraft> arguments = guess_arguments(variables, body, sizes, language);
  const std::vector<const Slot*> data = data_slots(shader);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    ArgumentDraft& argument = arguments[i];
    const ElementType& type = variables[i].type;
    if (i >= data.size()) {
      // A vector of integers for each axis is likely the problem's size, and so is one that is called so.
      if ((!is_float(type.scalar) || meaning_of(variables[i].name) == Meaning::count) && type.lanes > 1 &&
          type.lanes == std::ssize(sizes.grid()))
        argument.keys.back().second = sizes_of_grid(sizes, type.lanes);
    } else if (data[i]->is_texture()) {
      argument = texture_draft(variables[i].name, *data[i], body, sizes);
    } else if (!data[i]->is_read_only &&
               std::ranges::count(argument.keys, "role", &decltype(argument.keys)::value_type::first) == 0) {
      argument.set("role", "inout");
      std::erase(argument.guesses, "only read");
    }
  }
  return arguments;
}

}  // namespace warpsweep::init
