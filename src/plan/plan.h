#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/shape.h"
#include "plan/buffer.h"

namespace warpsweep {

// A buffer's address inside a struct that is passed by value.
struct PointerField {
  std::int64_t offset = 0;
  std::size_t buffer = 0;
};

// Describes a buffer to the unit that copies tiles of it.
struct TensorMap {
  static constexpr std::int64_t bytes = 128;
  std::vector<std::int64_t> box;  // A size for each of the buffer's dimensions.
  std::int64_t swizzle_bytes = 0;
};

struct Argument {
  enum class Kind { value, structure, buffer, shared, sampler, null };
  Kind kind = Kind::value;
  std::string name;
  ElementType type;
  std::string bytes;
  std::vector<PointerField> pointers;
  std::size_t buffer = 0;
  std::int64_t shared_bytes = 0;
  Sampler sampler;
  std::optional<TensorMap> tensor_map;  // Passed in place of the buffer.
  std::optional<AddressRange> part;     // Likewise. It counts from the buffer's start.
};

struct Launch {
  std::string kernel;
  Shape work_group;
  Shape groups;
  std::int64_t shared_bytes = 0;  // Dynamic, beside that of the arguments.
  std::vector<Argument> arguments;
  std::size_t queue = 0;
  bool is_cooperative = false;
  Shape cluster;           // In groups.
  std::int64_t waves = 0;  // Above 0, binding sets the groups to so many times what the device holds at once.
  std::array<std::int64_t, 3> global_offset{};  // The index of the first thread.

  std::int64_t dynamic_shared_bytes() const;
};

struct Transfer {
  std::size_t from = 0;
  std::size_t to = 0;
  std::int64_t offset_bytes = 0;
  std::int64_t bytes = 0;
  std::size_t queue = 0;
};

// Every queue waits for what the others hold so far.
struct Join {};

using Step = std::variant<Launch, Transfer, Join>;

struct Tolerance {
  std::optional<double> rtol;
  std::optional<double> atol;
};

// All that a worker needs to run one variant.
struct Plan {
  std::string program_key;  // Empty where nothing is launched.
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  Tolerance tolerance;
  // Only of a reference: the width and height of each buffer, by name, before any rounding up to the work-group.
  std::optional<std::map<std::string, Shape>> required_extents;
  std::vector<TextureObject> texture_objects;
  bool is_second_look = false;        // It has passed on other fills, so one run will do.
  bool holds_expected_files = false;  // Its outputs are filled from files, and nothing is run.

  bool is_reference() const { return required_extents.has_value(); }
  std::vector<const Launch*> launches() const;
  std::size_t queues() const;
  std::int64_t footprint_bytes() const;
  bool has_outputs() const;
  std::set<AddressRange> fixed_ranges() const;
  bool lies_in(Space space, const Argument& argument) const {
    return argument.kind == Argument::Kind::buffer && buffers[argument.buffer].space == space;
  }
};

}  // namespace warpsweep
