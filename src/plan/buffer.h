#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "plan/element_type.h"
#include "textures/textures.h"

namespace warpsweep {

enum class Role { input, output, inout, scratch };
constexpr auto names_of(Role /*tag*/) { return std::array{"input", "output", "inout", "scratch"}; }

// `private_` is only a value of the memory axis, and `pageable` only an end of a transfer.
enum class Space { global, shared, constant, texture, private_, pinned, managed, pageable };
constexpr auto names_of(Space /*tag*/) {
  return std::array{"global", "shared", "constant", "texture", "private", "pinned", "managed", "pageable"};
}

constexpr bool is_host(Space space) { return space == Space::pinned || space == Space::pageable; }

enum class Reduce { none, sum, min, max };
constexpr auto names_of(Reduce /*tag*/) { return std::array{"none", "sum", "min", "max"}; }

enum class Order { fixed, any };
constexpr auto names_of(Order /*tag*/) { return std::array{"fixed", "any"}; }

// A plain texture has two dimensions, or three with a depth. Layers are a stack of flat ones.
enum class TextureForm { plain, line, layers };
constexpr auto names_of(TextureForm /*tag*/) { return std::array{"plain", "line", "layers"}; }

struct Fill {
  // kernels/support/fills.h numbers them in this order.
  enum class Kind { constant, iota, random, permutation, file, none };
  Kind kind = Kind::none;
  std::uint64_t first_bits = 0;  // The constant, or the least random value.
  std::uint64_t last_bits = 0;   // Random integers: the greatest. Random floats: the bound, which is excluded.
  std::string path;
  std::int64_t file_offset = 0;
  std::string file_stamp;   // Changes when the file does.
  bool is_default = false;  // The config leaves it to warpsweep.
  bool operator==(const Fill&) const = default;
};

// The device's addresses from `start` up to `end`.
struct AddressRange {
  std::int64_t start = 0;
  std::int64_t end = 0;
  bool is_on_host = false;  // In pinned memory.

  bool overlaps(const AddressRange& other) const { return start < other.end && other.start < end; }
  auto operator<=>(const AddressRange&) const = default;
};

// A driver grants fixed addresses only in whole blocks of this size.
constexpr std::int64_t address_block = 32 << 20;
// A page of this size lies wholly on the device, or wholly on the host.
constexpr std::int64_t address_page = 2 << 20;

// Where a buffer must lie, so that pointers to it in other data hold.
struct Placement {
  std::int64_t address = 0;
  AddressRange with_guards;  // They end where a neighbour's begin.
  bool operator==(const Placement&) const = default;
};

// The places of the integers, where a buffer of floats holds structs. They are compared exactly.
struct IntegerFields {
  std::int64_t every = 1;  // A struct's size, in scalars.
  std::set<std::int64_t> at;

  bool operator==(const IntegerFields&) const = default;
};

// An array of `height` rows of `width` elements. Equal descriptions share one allocation.
struct Buffer {
  std::string name;
  ElementType type;
  std::int64_t width = 0;
  std::int64_t height = 1;
  std::int64_t pitch_bytes = 0;
  Role role = Role::input;
  Space space = Space::global;
  Fill fill;
  Reduce reduce = Reduce::none;
  Sampler sampler;
  std::optional<Placement> placement;
  std::string variable;  // Of the module. It gets the data before a run, and gives it back after.
  Order order = Order::fixed;
  std::int64_t depth = 1;      // The rows form so many slices.
  bool is_surface = false;     // A texture that kernels reach without a sampler, as they must to write it.
  bool has_row_table = false;  // Kernels get an array of pointers to its rows.
  TextureForm texture_form = TextureForm::plain;
  std::optional<NativeLayout> native;  // Of a texture, in place of its extent and form.
  IntegerFields integers;

  std::int64_t row_bytes() const { return width * type.bytes(); }
  std::int64_t bytes() const { return pitch_bytes * height; }
  std::int64_t scalars() const { return width * height * type.lanes; }
  bool is_compared() const { return role == Role::output || role == Role::inout; }
  bool is_reset_every_run() const { return role != Role::input && fill.kind != Fill::Kind::none; }
  bool operator==(const Buffer&) const = default;
};

}  // namespace warpsweep
