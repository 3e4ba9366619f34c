#include "study/resolve/argument_resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "backends/table.h"
#include "base/text.h"
#include "study/resolve/buffer_resolver.h"

namespace warpsweep {

ArgumentResolver::ArgumentResolver(const Recipe& recipe, Scope& scope, Plan& plan)
    : recipe_(recipe), scope_(scope), plan_(plan) {
  for (const ArgumentSpec& spec : recipe.arguments) declare(spec, "");
  plan.texture_objects = recipe.texture_objects;
  located(recipe.file_name, [&] { add_guards_to_placements(plan.buffers); });
}

void ArgumentResolver::declare(const ArgumentSpec& spec, const std::string& prefix) {
  if (!scope_.holds(spec.when)) return;
  passed_.insert(&spec);
  for (const ArgumentSpec& field : spec.fields) declare(field, prefix + spec.name + ".");
  if (spec.extent.empty() && resolve_space(spec, scope_) != Space::constant) return;

  Buffer buffer = resolve_buffer(spec, scope_, recipe_.folder);
  buffer.name = prefix + spec.name;
  scope_.set(buffer.name + ".pitch", Value(buffer.pitch_bytes));
  if (!prefix.empty() && buffer.space != Space::global && buffer.space != Space::pinned &&
      buffer.space != Space::managed) {
    throw LocatedError(spec.where, "a struct's buffer must be in global, pinned or managed memory");
  }
  if (std::ranges::find(plan_.buffers, buffer.name, &Buffer::name) != plan_.buffers.end()) {
    throw LocatedError(spec.where, fmt::format("two arguments named '{}' are passed at once", buffer.name));
  }
  Argument& argument = memory_arguments_[&spec] = {
      .kind = Argument::Kind::buffer, .name = spec.name, .type = spec.passed_as.value_or(buffer.type)};
  if (!spec.box.empty()) {
    if (!prefix.empty()) throw LocatedError(spec.where, "a tensor map cannot be a struct's field");
    TensorMap& map = argument.tensor_map.emplace();
    for (const Expression& size : spec.box) map.box.push_back(scope_.integer(size, 1));
    map.swizzle_bytes = spec.swizzle ? scope_.integer(*spec.swizzle, 0) : 0;
    if (std::ranges::count(std::array{0, 32, 64, 128}, map.swizzle_bytes) == 0)
      throw LocatedError(spec.where, "'swizzle' is 0, 32, 64 or 128 bytes");
  }
  if (buffer.space == Space::shared) {
    argument.kind = Argument::Kind::shared;
    argument.shared_bytes = buffer.bytes();
  } else {
    argument.buffer = plan_.buffers.size();
    plan_.buffers.push_back(std::move(buffer));
  }
}

Argument ArgumentResolver::scalar(const ArgumentSpec& spec) {
  Argument argument{.name = spec.name, .type = resolve_type(spec, scope_)};
  const auto lanes = static_cast<std::size_t>(argument.type.lanes);
  if (spec.value.size() != 1 && spec.value.size() != lanes) {
    throw LocatedError(spec.where, fmt::format("{} takes {}, not {}", argument.type.name(),
                                               counted(argument.type.lanes, "value"), spec.value.size()));
  }
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const auto bytes = std::bit_cast<std::array<char, 8>>(
        resolve_bits(spec.value[lane % spec.value.size()], argument.type.scalar, scope_));
    argument.bytes.append(bytes.data(), bytes_of(argument.type.scalar));
  }
  return argument;
}

// Lays the fields out as C does, and returns the struct's alignment.
std::int64_t ArgumentResolver::append_fields(const ArgumentSpec& spec, Argument& structure) {
  std::int64_t struct_alignment = 1;
  for (const ArgumentSpec& field : spec.fields) {
    if (!passed_.contains(&field)) continue;
    Argument part;
    std::int64_t alignment = sizeof(void*);
    if (!field.fields.empty()) {
      alignment = append_fields(field, part);
    } else if (memory_arguments_.contains(&field)) {
      part = {.bytes = std::string(sizeof(void*), '\0'), .pointers = {{0, memory_arguments_.at(&field).buffer}}};
    } else {
      part = scalar(field);
      const std::int64_t lane_bytes = bytes_of(part.type.scalar);
      alignment = part.type.lanes == 3 ? lane_bytes : std::min<std::int64_t>(part.type.bytes(), 16);
      if (backend_named(scope_.slot("device.backend").value.value_or(Value("")).text()).language.pads_vectors) {
        alignment = part.type.bytes() + (part.type.lanes == 3 ? lane_bytes : 0);
        part.bytes.resize(alignment);
      }
    }
    structure.bytes.resize(round_up(std::ssize(structure.bytes), alignment));
    for (const PointerField& pointer : part.pointers)
      structure.pointers.push_back({pointer.offset + std::ssize(structure.bytes), pointer.buffer});
    structure.bytes += part.bytes;
    struct_alignment = std::max(struct_alignment, alignment);
  }
  structure.bytes.resize(round_up(std::ssize(structure.bytes), struct_alignment));
  return struct_alignment;
}

Argument ArgumentResolver::part(const ArgumentSpec& spec, const PartSpec& part) {
  const std::size_t index = located(spec.where, [&] { return buffer_named(part.buffer); });
  const Buffer& whole = plan_.buffers[index];
  if (whole.space != Space::global || part.bytes.end > whole.bytes())
    throw LocatedError(spec.where, fmt::format("a part must lie within '{}', and that in global memory", whole.name));
  return {.kind = Argument::Kind::buffer,
          .name = spec.name,
          .type = resolve_type(spec, scope_),
          .buffer = index,
          .part = part.bytes};
}

Argument ArgumentResolver::resolve(const ArgumentSpec& spec) {
  if (memory_arguments_.contains(&spec)) return memory_arguments_.at(&spec);
  if (!spec.value.empty()) return scalar(spec);
  if (spec.part) return part(spec, *spec.part);
  if (spec.is_null) return {.kind = Argument::Kind::null, .name = spec.name, .bytes = std::string(sizeof(void*), '\0')};
  if (spec.fields.empty()) return {.kind = Argument::Kind::sampler, .name = spec.name, .sampler = spec.sampler};
  Argument structure{.kind = Argument::Kind::structure, .name = spec.name};
  append_fields(spec, structure);
  return structure;
}

std::vector<Argument> ArgumentResolver::arguments(const std::optional<std::vector<std::string>>& names) {
  std::vector<Argument> resolved;
  const auto add_matching = [&](const std::string* name) {
    for (const ArgumentSpec& spec : recipe_.arguments) {
      if (passed_.contains(&spec) && (name ? spec.name == *name : spec.variable.empty()))
        resolved.push_back(resolve(spec));
    }
  };
  if (!names) add_matching(nullptr);
  for (const std::string& name : names.value_or(std::vector<std::string>{})) add_matching(&name);
  return resolved;
}

std::size_t ArgumentResolver::buffer_named(const std::string& name) const {
  const auto found = std::ranges::find(plan_.buffers, name, &Buffer::name);
  if (found == plan_.buffers.end()) throw InputError(fmt::format("'{}' is not a buffer of this variant", name));
  return found - plan_.buffers.begin();
}

}  // namespace warpsweep
