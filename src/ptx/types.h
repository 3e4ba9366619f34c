#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "counting/space.h"

namespace warpsweep::ptx {

using counting::Space;

struct Type {
  // `packed` is several integers in one register, `half` any floating-point type narrower than 32 bits.
  enum class Kind : std::uint8_t { none, predicate, unsigned_integer, signed_integer, packed, half, floating };
  Kind kind = Kind::none;
  unsigned bits = 0;

  bool is_float() const { return kind == Kind::half || kind == Kind::floating; }
};

// Each takes a modifier without its dot: "shared::cta", "u32", "v4".
std::optional<Space> space_named(std::string_view word);
std::optional<Type> type_named(std::string_view word);
std::optional<unsigned> vector_length_named(std::string_view word);

}  // namespace warpsweep::ptx
