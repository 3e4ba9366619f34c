#include "worker/file_data.h"

#include <fmt/format.h>

#include <fstream>

#include "base/files.h"
#include "plan/npy.h"

namespace warpsweep {

void upload_file(Device& device, const Buffer& buffer, Memory& to) {
  constexpr std::int64_t piece_bytes = 16 << 20;
  std::ifstream file(buffer.fill.path, std::ios::binary);
  file.seekg(buffer.fill.file_offset);
  std::string piece;
  for (std::int64_t start = 0; start < buffer.bytes(); start += piece_bytes) {
    if (buffer.pitch_bytes != buffer.row_bytes()) piece.clear();
    piece.resize(std::min(piece_bytes, buffer.bytes() - start));
    const std::int64_t end = start + std::ssize(piece);
    for (std::int64_t row = start / buffer.pitch_bytes * buffer.pitch_bytes; row < end; row += buffer.pitch_bytes) {
      const std::int64_t first = std::max(row, start);
      file.read(&piece[first - start], std::max<std::int64_t>(std::min(row + buffer.row_bytes(), end) - first, 0));
    }
    if (!file) throw RowFailure(Status::fault, fmt::format("{} can no longer be read", buffer.fill.path));
    device.write(to, start, piece);
  }
}

void save_as_npy(Device& device, const Buffer& buffer, Memory& from, const std::filesystem::path& path) {
  std::string padded(buffer.bytes(), '\0');
  device.read(from, 0, padded);
  std::string file = npy_header_for(buffer);
  for (std::int64_t row = 0; row < buffer.height; ++row)
    file.append(padded, row * buffer.pitch_bytes, buffer.row_bytes());
  write_atomically(path, file);
}

}  // namespace warpsweep
