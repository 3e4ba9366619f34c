#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/value.h"

namespace warpsweep {

// kernels/support/fills.h numbers them in this order. The floats go from coarse to fine.
enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f8e5m2, f8e4m3, bf16, f16, f32, f64 };
constexpr auto names_of(Scalar /*tag*/) {
  return std::array{"i8",  "u8",     "i16",    "u16",  "i32", "u32", "i64",
                    "u64", "f8e5m2", "f8e4m3", "bf16", "f16", "f32", "f64"};
}

std::int64_t bytes_of(Scalar scalar);
constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::f8e5m2; }
// With 8 bits, a float's steps are so wide that it is treated as exact.
constexpr bool has_rounding_noise(Scalar scalar) { return scalar >= Scalar::bf16; }
// NumPy and OpenCL lack these, and hold their bits in integers.
constexpr bool is_held_as_bits(Scalar scalar) { return is_float(scalar) && scalar < Scalar::f16; }
int fraction_bits(Scalar scalar);
std::uint64_t sign_bit(Scalar scalar);
std::uint64_t infinity_bits(Scalar scalar);  // For f8e4m3, which has none, those of NaN.
constexpr bool is_signed(Scalar scalar) { return is_float(scalar) || static_cast<int>(scalar) % 2 == 0; }

// The bit pattern of a number. Throws InputError where the type cannot hold it.
std::uint64_t encode(Scalar scalar, const Value& number);
long double decode(Scalar scalar, std::uint64_t bits);  // Wide enough for every 64-bit integer.
std::string format_number(Scalar scalar, long double number);

// A scalar or a packed vector of them: three lanes take the room of three.
struct ElementType {
  Scalar scalar = Scalar::f32;
  std::int64_t lanes = 1;

  std::int64_t bytes() const { return bytes_of(scalar) * lanes; }
  std::string name() const;
  bool operator==(const ElementType&) const = default;
};

// Reads "f32", "f32x4" and the names that C and the kernel languages use.
std::optional<ElementType> find_element_type(std::string_view name);
ElementType parse_element_type(std::string_view name);  // Throws InputError.

}  // namespace warpsweep
