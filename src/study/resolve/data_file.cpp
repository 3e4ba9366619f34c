#include "study/resolve/data_file.h"

#include <fmt/format.h>

#include <fstream>

#include "base/enum_names.h"
#include "base/files.h"
#include "plan/npy.h"

namespace warpsweep {
namespace {

// Raw values may begin with any bytes, so those tell a packed file only where its name or its size speaks against raw.
std::optional<std::string> packing_refusal(const std::string& ending, std::string_view start, bool has_raw_size) {
  if (has_raw_size && ending != ".npz" && ending != ".zip" && ending != ".gz") return std::nullopt;
  if (start.starts_with("PK\3\4"))
    return "this is a zip archive, as numpy.savez writes; unzip it and name one .npy file, or use numpy.save";
  if (start.starts_with("\x1f\x8b\x08")) return "this is compressed; gunzip it first";
  return std::nullopt;
}

}  // namespace

Fill fill_from_file(const std::filesystem::path& path, const Buffer& buffer) {
  const auto refusal = [&](const std::string& problem) {
    return InputError(fmt::format("{}: {}", path.string(), problem));
  };
  std::error_code failure;
  const auto file_bytes = static_cast<std::int64_t>(std::filesystem::file_size(path, failure));
  if (failure) throw refusal(failure.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw refusal(system_error_text());
  std::string start(std::min(file_bytes, npy_header_limit_bytes), '\0');
  file.read(start.data(), std::ssize(start));

  Fill fill{.kind = Fill::Kind::file, .path = std::filesystem::absolute(path)};
  fill.file_stamp = fmt::format("{} {}", file_bytes, std::filesystem::last_write_time(path).time_since_epoch().count());
  const std::string ending = lowercase(path.extension().string());
  const std::int64_t needed_bytes = buffer.row_bytes() * buffer.height;
  if (const auto problem = packing_refusal(ending, start, file_bytes == needed_bytes)) throw refusal(*problem);
  if (ending == ".npy" || start.starts_with(npy_magic)) {
    NpyHeader header;
    try {
      header = parse_npy_header(start);
    } catch (const InputError& error) {
      throw refusal(error.what());
    }
    const Scalar scalar = buffer.type.scalar;
    const bool holds_bits = !is_float(header.scalar) && bytes_of(header.scalar) == bytes_of(scalar);
    if (is_held_as_bits(scalar) ? !holds_bits : header.scalar != scalar) {
      throw refusal(fmt::format("it holds {}, but '{}' is {}{}", name_of(header.scalar), buffer.name,
                                buffer.type.name(),
                                is_held_as_bits(scalar) ? "; save its bits, as integers of the same width" : ""));
    }
    if (header.scalars != buffer.scalars()) {
      throw refusal(fmt::format("it holds {} values, but '{}' has {}", header.scalars, buffer.name, buffer.scalars()));
    }
    const auto& axes = header.long_axes;
    if (axes.size() > 1 && axes[0] == buffer.width && axes[1] == buffer.height && axes[0] != axes[1]) {
      throw refusal(fmt::format("it has {0} rows of {1}, but '{2}' has {1} rows of {0}; an extent is [width, height]",
                                axes[0], axes[1], buffer.name));
    }
    fill.file_offset = header.data_offset;
  }
  if (file_bytes - fill.file_offset != needed_bytes) {
    throw refusal(fmt::format("it has {} bytes of data, but '{}' needs {}", file_bytes - fill.file_offset, buffer.name,
                              needed_bytes));
  }
  return fill;
}

}  // namespace warpsweep
