#include "backends/glsl/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "backends/glsl/reflection.h"
#include "base/enum_names.h"
#include "base/text.h"
#include "plan/status.h"

namespace warpsweep::glsl {
namespace {

template <class... Values>
void demand(bool holds, fmt::format_string<Values...> complaint, Values&&... values) {
  if (!holds) throw RowFailure(Status::compile_error, fmt::format(complaint, std::forward<Values>(values)...));
}

bool is_alike(Scalar given, Scalar declared) {
  return given == declared ||
         (bytes_of(given) == bytes_of(declared) && !is_float(declared) && (!is_float(given) || is_held_as_bits(given)));
}

bool takes_data(const Slot& slot) { return slot.kind == Slot::Kind::storage || slot.is_texture(); }

void check_storage(const Buffer& buffer, const Slot& slot) {
  // Shaders unpack narrow numbers from words, and a struct may mix types.
  const auto holds_it = [&](const Member& member) {
    const Scalar given = buffer.type.scalar;
    const Scalar declared = member.type.scalar;
    return given == declared || bytes_of(declared) == 1 || bytes_of(given) == 1 ||
           (!is_float(declared) && (!is_float(given) || bytes_of(given) < 4));
  };
  const Member& last = slot.members.back();
  demand(std::ranges::any_of(slot.members, holds_it), "'{}' is a buffer of {}, but the block {} holds {}", buffer.name,
         buffer.type.name(), slot.name, last.type.name());
  demand(
      buffer.type.lanes != 3 || slot.members.size() > 1 || last.type.lanes != 3 || last.stride <= buffer.type.bytes(),
      "'{}' is a buffer of {}, but the block {} pads each element to four lanes", buffer.name, buffer.type.name(),
      slot.name);
}

void adapt_texture(Buffer& buffer, const Slot& slot) {
  const Scalar scalar = buffer.type.scalar;
  const bool reads_floats = is_float(slot.texel.scalar) || slot.is_fraction;
  const bool fits = reads_floats ? is_float(scalar) || bytes_of(scalar) <= 2
                                 : !is_float(scalar) && is_signed(scalar) == is_signed(slot.texel.scalar);
  demand(slot.has_format ? buffer.type == slot.texel : fits, "'{}' is a texture of {}, but {} takes {}", buffer.name,
         buffer.type.name(), slot.name, slot.has_format ? slot.texel.name() : name_of(slot.texel.scalar));
  demand(reads_floats || !buffer.sampler.linear, "{} reads integers, so '{}' cannot have a linear filter", slot.name,
         buffer.name);
  demand(!slot.is_solid || buffer.depth > 1, "{} has three dimensions, so the extent of '{}' needs a depth above 1",
         slot.name, buffer.name);
  demand(slot.form != TextureForm::line || buffer.height == 1, "{} has one dimension, so '{}' needs a count", slot.name,
         buffer.name);
  if (buffer.pitch_bytes % buffer.type.bytes() != 0)
    throw RowFailure(Status::skipped, fmt::format("the pitch of '{}' is no whole number of texels", buffer.name));
  buffer.sampler.as_float = reads_floats && !is_float(scalar);
  buffer.is_surface |= slot.kind == Slot::Kind::image;
  buffer.texture_form = slot.form;
  if (!slot.is_solid && slot.form != TextureForm::layers) buffer.depth = 1;
}

class Arranger {
 public:
  Arranger(const Launch& launch, Plan& plan, std::vector<Slot> slots) : plan_(plan), slots_(std::move(slots)) {
    for (const Argument& argument : launch.arguments) {
      demand(argument.kind != Argument::Kind::shared, "a shader declares its own shared arrays, so it cannot take '{}'",
             argument.name);
      if (argument.kind == Argument::Kind::buffer) data_.push_back(argument);
      if (argument.kind == Argument::Kind::sampler) samplers_.push_back(argument);
      if (!argument.bytes.empty()) values_.emplace(argument.name, argument);
      if (plan.lies_in(Space::texture, argument)) sampler_ = plan.buffers[argument.buffer].sampler;
    }
  }

  std::vector<Argument> arranged() {
    drop_unused_slots();
    std::vector<Argument> arguments;
    arguments.reserve(slots_.size());
    for (const Slot& slot : slots_) arguments.push_back(argument_for(slot));
    demand(data_.empty(), "the shader has no binding left for '{}'; buffers and textures take them in rising order",
           data_.empty() ? "" : data_.front().name);
    for (const auto& [name, value] : values_)
      demand(std::ranges::count(member_names_, name) > 0, "{}",
             unknown_name("uniform or push constant", name, member_names_));
    return arguments;
  }

 private:
  // A config gives either every binding its data, or only those that the shader uses.
  void drop_unused_slots() {
    std::vector<std::string> names;
    std::int64_t used = 0;
    for (const Slot& slot : slots_) {
      if (takes_data(slot)) names.push_back(slot.name);
      used += takes_data(slot) && slot.is_used ? 1 : 0;
    }
    const auto given =
        std::ranges::count_if(data_, [&](const Argument& each) { return !plan_.lies_in(Space::constant, each); });
    drops_unused_ = given != std::ssize(names);
    drops_unused_blocks_ =
        std::ssize(data_) - given < std::ranges::count_if(slots_, [&](const Slot& slot) { return wants_buffer(slot); });
    demand(
        given == std::ssize(names) || given == used,
        R"(the shader binds {} ({}), but the config passes {}; a buffer for a uniform block needs "space": "constant")",
        names.size() == 1 ? "1 block or texture" : fmt::format("{} blocks or textures", names.size()), listed(names),
        given);
  }

  bool is_given(const std::string& name) const { return values_.contains(name) || values_.contains(name + "_0"); }

  // The block's name before its own tells apart the members of two blocks.
  std::string name_of_value(const Member& member, const Slot& slot) const {
    const std::string full = (slot.instance.empty() ? slot.name : slot.instance) + "_" + member.name();
    return is_given(full) ? full : member.name();
  }

  bool wants_buffer(const Slot& slot) const {
    return slot.kind == Slot::Kind::uniform && std::ranges::none_of(slot.members, [&](const Member& member) {
             return is_given(name_of_value(member, slot));
           });
  }

  Argument argument_for(const Slot& slot) {
    if (slot.kind == Slot::Kind::sampler) {
      return samplers_.empty() ? Argument{.kind = Argument::Kind::sampler, .sampler = sampler_} : next(samplers_);
    }
    if (takes_data(slot) && !slot.is_used && drops_unused_) return {};
    const bool takes_buffer = wants_buffer(slot) && !data_.empty() && plan_.lies_in(Space::constant, data_.front()) &&
                              (slot.is_used || !drops_unused_blocks_);
    if (!takes_data(slot) && !takes_buffer) return block_for(slot);

    Argument argument = next(data_);
    Buffer& buffer = plan_.buffers[argument.buffer];
    demand((buffer.space == Space::texture) == slot.is_texture() && (buffer.space == Space::constant) == takes_buffer &&
               buffer.space != Space::pageable,
           "'{}' is in {} memory, but the next binding, {}, is {}", buffer.name, name_of(buffer.space), slot.name,
           slot.is_texture() ? "a texture" : "a storage block");
    const bool is_written = slot.is_write_only || (slot.kind == Slot::Kind::image && !slot.is_read_only);
    demand(!is_written || !slot.is_used || buffer.role != Role::input,
           "the shader writes '{}' as {}, so it needs the role 'output'", buffer.name, slot.name);
    demand(buffer.bytes() >= slot.bytes, "'{}' has {} bytes, but with its padding the uniform block {} has {}",
           buffer.name, buffer.bytes(), slot.name, slot.bytes);
    if (slot.is_texture()) {
      adapt_texture(buffer, slot);
      sampler_ = buffer.sampler;
    } else if (slot.is_used) {
      check_storage(buffer, slot);
    }
    return argument;
  }

  static Argument next(std::deque<Argument>& queue) {
    Argument first = std::move(queue.front());
    queue.pop_front();
    return first;
  }

  Argument block_for(const Slot& slot) {
    Argument block{.kind = Argument::Kind::structure, .name = slot.name, .bytes = std::string(slot.bytes, '\0')};
    for (const Member& member : slot.members) {
      const std::size_t count = member.offsets.size();
      // An array or a matrix takes all its numbers at once, or each element under its own name.
      const std::string whole = name_of_value(member, slot);
      const bool is_whole = count == 1 || values_.contains(whole);
      for (std::size_t i = 0; i < count; ++i) {
        const std::string name = is_whole ? whole : fmt::format("{}_{}", whole, i);
        const ElementType type{member.type.scalar, member.type.lanes * static_cast<std::int64_t>(is_whole ? count : 1)};
        const std::string bytes = value_named(name, type, member.is_used, slot);
        const std::int64_t lanes = member.type.lanes;
        const std::size_t each = bytes_of(type.scalar);
        for (std::int64_t lane = 0; lane < lanes; ++lane)
          block.bytes.replace(member.offsets[i] + lane * member.lane_stride, each, bytes,
                              ((is_whole ? i * lanes : 0) + lane) * each, each);
      }
    }
    return block;
  }

  std::string value_named(const std::string& name, const ElementType& type, bool is_needed, const Slot& slot) {
    member_names_.push_back(name);
    const auto found = values_.find(name);
    if (found == values_.end()) {
      std::vector<std::string> given;
      given.reserve(values_.size());
      for (const auto& [other, value] : values_) given.push_back(other);
      const std::string near = suggestion(name, given);
      demand(!is_needed, "the shader reads '{}' from {}, but no argument has that name{}", name, slot.name,
             near.empty() ? "; it takes a value of " + type.name() : near);
      std::string zeros(type.bytes(), '\0');
      return zeros;
    }
    const Argument& value = found->second;
    const bool is_struct = value.kind == Argument::Kind::structure;
    demand(std::ssize(value.bytes) == type.bytes() && (is_struct || is_alike(value.type.scalar, type.scalar)),
           "'{}' is {}, but the shader takes {}", name, is_struct ? "a struct" : value.type.name(), type.name());
    return value.bytes;
  }

  Plan& plan_;
  std::vector<Slot> slots_;
  std::deque<Argument> data_;
  std::deque<Argument> samplers_;
  std::map<std::string, Argument> values_;
  std::vector<std::string> member_names_;
  Sampler sampler_;  // For a binding that has no argument: that of the texture before it.
  bool drops_unused_ = false;
  bool drops_unused_blocks_ = false;
};

}  // namespace

void arrange_arguments(Launch& launch, Plan& plan, const CompiledKernel& kernel, const CompiledProgram& program) {
  if (launch.shared_bytes > 0) throw RowFailure(Status::skipped, "a shader has no dynamic shared memory");
  if (const std::string refusal = shape_refusal(kernel, launch.work_group); !refusal.empty())
    throw RowFailure(Status::skipped, fmt::format("{}, since {}", refusal, kernel.shape_tie));
  launch.arguments = Arranger(launch, plan, interface_for(launch, program).slots).arranged();
}

}  // namespace warpsweep::glsl
