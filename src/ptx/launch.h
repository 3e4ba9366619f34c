#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/shape.h"

namespace warpsweep::ptx {

// Eight bytes of an argument that point into a buffer.
struct Pointer {
  std::uint64_t offset_bytes = 0;  // Within the argument: 0, unless that is a struct.
  std::size_t buffer = 0;
  std::uint64_t buffer_offset_bytes = 0;
};

struct Argument {
  enum class Kind {
    value,           // A scalar, a pointer or a struct.
    shared_pointer,  // A `local` pointer.
    opaque,          // A texture, a sampler, or anything else whose bytes are not known.
  };
  Kind kind = Kind::opaque;
  std::string bytes;  // Those that neither this nor a pointer covers are unknown.
  std::vector<Pointer> pointers;

  static Argument buffer(std::size_t index) { return {Kind::value, {}, {{.buffer = index}}}; }

  template <typename Value>
  static Argument of(const Value& value) {
    return {Kind::value, {reinterpret_cast<const char*>(&value), sizeof value}, {}};
  }
};

struct Launch {
  std::string kernel;
  Shape group;                              // In threads.
  Shape grid;                               // In groups.
  std::vector<Argument> arguments;          // One for each parameter in the PTX.
  std::vector<std::uint64_t> buffer_bytes;  // Every buffer is taken to start on a 128-byte line.
};

// In warp instructions that have to be interpreted. Those that cannot affect an address or a branch are counted for
// free, and memory requests cost more, scattered ones most.
struct Budget {
  std::int64_t instructions = 40'000;   // No more samples are taken than needed once this is spent.
  std::int64_t longest_warp = 500'000;  // A warp that needs more gives no trace.
};

}  // namespace warpsweep::ptx
