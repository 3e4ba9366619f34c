#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shape.h"
#include "plan/buffer.h"

namespace warpsweep {

// A number or a vector in a block, or an array or a matrix of them.
struct Member {
  std::string path;  // "lights[0].colour"
  ElementType type;
  std::vector<std::int64_t> offsets;  // Of each element or column. Of a storage block, only the first.
  std::int64_t stride = 0;            // Of the outermost array that holds it.
  std::int64_t length = 0;            // Of that array; 0 where the buffer's size decides.
  std::int64_t lane_stride = 0;       // More than a lane's size in a matrix that is stored by rows.
  bool is_used = false;

  std::string name() const;  // As in a config: "lights_0_colour".
};

// One thing that a launch must give a shader: a binding, an element of an array of bindings, or the push constants.
struct Slot {
  enum class Kind { storage, uniform, push, texture, bare_texture, image, sampler };
  Kind kind = Kind::storage;
  std::string name;
  std::string instance;  // What the code writes before the names of a block's members.
  std::uint32_t binding = 0;
  std::uint32_t element = 0;
  std::uint32_t elements = 1;
  bool is_used = false;
  bool is_read_only = false;
  bool is_write_only = false;
  bool asks_length = false;

  std::int64_t bytes = 0;       // Of a uniform block or the push constants.
  std::vector<Member> members;  // Blocks that share a binding share a slot.

  ElementType texel;         // Without a format, the vector that the shader gets.
  bool has_format = false;   // As in layout(rgba8).
  bool is_fraction = false;  // The format's integers read as floats.
  bool is_solid = false;
  TextureForm form = TextureForm::plain;

  bool is_texture() const { return kind == Kind::texture || kind == Kind::bare_texture || kind == Kind::image; }
};

struct ShaderInterface {
  std::string name;
  std::uint32_t version = 0;  // Of SPIR-V: 0x10300 for 1.3.
  Shape work_group;
  std::int64_t shared_bytes = 0;
  bool has_barrier = false;
  std::vector<Slot> slots;  // By rising set and binding.
  std::vector<std::uint32_t> capabilities;
};

}  // namespace warpsweep
