#include "capture/held_launch.h"

#include <algorithm>

namespace warpsweep::capture {

Refusal lack_of_room(std::uint64_t bytes) {
  return Refusal{"its buffers, at least " + std::to_string(bytes) + " bytes, do not fit in --max-bytes"};
}

void require_room(std::uint64_t bytes) {
  if (bytes > orders().rule.max_bytes) throw lack_of_room(bytes);
}

Fingerprint HeldLaunch::fingerprint(std::size_t buffer, Moment moment) {
  const std::uint64_t bytes = launch.arguments.at(buffer).bytes;
  Fingerprint all;
  std::string piece;
  for (std::uint64_t offset = 0; offset < bytes; offset += piece_bytes) {
    piece.resize(std::min<std::uint64_t>(piece_bytes, bytes - offset));
    read(buffer, moment, offset, piece);
    all.add(piece, offset);
  }
  return all;
}

}  // namespace warpsweep::capture
