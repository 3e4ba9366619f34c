#include "plan/npy.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "base/enum_names.h"

namespace warpsweep {
namespace {

std::string numpy_code(Scalar scalar) {
  return fmt::format("{}{}", is_held_as_bits(scalar) ? 'u' : name_of(scalar).front(), bytes_of(scalar));
}

// The text of one entry of the header's dictionary, between `open` and `close`.
std::string_view header_entry(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t at = header.find(fmt::format("'{}'", key));
  const std::size_t start = at == std::string_view::npos ? at : header.find(open, at + key.size() + 2);
  const std::size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
  if (end == std::string_view::npos) throw InputError(fmt::format("the .npy header has no '{}'", key));
  return header.substr(start + 1, end - start - 1);
}

Scalar header_scalar(std::string_view header) {
  const std::string_view code = header_entry(header, "descr", '\'', '\'');
  if (code.starts_with('>'))
    throw InputError("the array is big-endian; save it after astype('<" + std::string(code.substr(1)) + "')");
  if (code == "|b1") return Scalar::u8;
  // As ml_dtypes saves its types.
  if (code.ends_with("V1") || code.ends_with("f1")) return Scalar::u8;
  if (code.ends_with("V2")) return Scalar::u16;
  for (std::size_t i = 0; i < names_of(Scalar{}).size(); ++i) {
    if (!code.empty() && code.substr(1) == numpy_code(static_cast<Scalar>(i))) return static_cast<Scalar>(i);
  }
  throw InputError(fmt::format("the array's type '{}' is not a plain integer or float", code));
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start) {
  if (start.size() < 12 || !start.starts_with(npy_magic)) throw InputError("this is not a .npy file");
  const std::size_t length_bytes = start[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &start[8], length_bytes);
  const std::string_view header = start.substr(8 + length_bytes, length);
  if (header.size() != length) throw InputError("the .npy header is cut short");

  NpyHeader result{header_scalar(header), 1, static_cast<std::int64_t>(8 + length_bytes + length)};
  for (const std::string& part : split(header_entry(header, "shape", '(', ')'), ',')) {
    const std::string digits = trimmed(part);
    if (digits.empty()) continue;
    std::int64_t size = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    if (size < 0 || __builtin_mul_overflow(result.scalars, size, &result.scalars))
      throw InputError("the .npy shape is damaged");
    if (size > 1) result.long_axes.push_back(size);
  }
  if (result.long_axes.size() > 1 && trimmed(header_entry(header, "fortran_order", ':', ',')) != "False") {
    throw InputError("the array is in Fortran order; save it after numpy.ascontiguousarray");
  }
  return result;
}

std::string npy_header_for(const Buffer& buffer) {
  std::string shape = fmt::format("{},", buffer.width);
  if (buffer.height > 1) shape = fmt::format("{}, {}", buffer.height, shape);
  if (buffer.type.lanes > 1) shape += fmt::format(" {},", buffer.type.lanes);
  constexpr char length = 128 - 10;  // The data starts on a multiple of 64 bytes.
  const std::string entries =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}", numpy_code(buffer.type.scalar), shape);
  return fmt::format("{}\x01{}{}{}{:<{}}\n", npy_magic, '\0', length, '\0', entries, length - 1);
}

}  // namespace warpsweep
