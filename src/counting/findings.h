#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What the instrumented copies of a kernel write. Each gains a last parameter, a buffer for these findings.
namespace warpsweep::counting {

// The start of a counting copy's buffer. A u32 for each block follows: the chance, of 2^32, that a warp's pass through
// it logs all its accesses. Then come a BlockCount for each slot and block, and the log.
struct CountingHeader {
  std::uint32_t logged = 0;  // It goes on counting when the log is full.
  std::uint32_t capacity = 0;
  std::uint32_t line_limit = 0;          // Every access to a line whose hash is below this is logged.
  std::uint32_t watched_line_limit = 0;  // The same, on the watched unit.
  std::uint32_t watched_unit = ~0U;      // If there is one, it alone counts blocks.
  std::uint32_t first_groups_unit = 0;
  std::array<std::uint32_t, 2> unused{};
};

struct BlockCount {
  std::uint64_t warps = 0;
  std::uint64_t idle_lanes = 0;
};

// One lane's access.
struct Record {
  std::uint64_t address = 0;
  std::uint32_t lane : 5 = 0;
  std::uint32_t is_sampled : 1 = 0;  // With all the other lanes of its request.
  std::uint32_t is_watched : 1 = 0;
  std::uint32_t is_shared : 1 = 0;  // These two are for generic addresses.
  std::uint32_t is_local : 1 = 0;
  std::uint32_t site : 23 = 0;
  std::uint32_t request = 0;
};

// The same fields, as the bits of their word.
constexpr std::uint32_t sampled_bit = 1U << 5U;
constexpr std::uint32_t watched_bit = 1U << 6U;
constexpr std::uint32_t shared_bit = 1U << 7U;
constexpr std::uint32_t local_bit = 1U << 8U;
constexpr unsigned site_shift = 9;

inline double busy_lane_share(const BlockCount& count) {
  return count.warps == 0 ? 1 : 1 - static_cast<double>(count.idle_lanes) / (32 * static_cast<double>(count.warps));
}

constexpr std::size_t counter_slots = 32;  // Units share them, so that few wait for each other.
constexpr std::size_t spare_records = 32;
constexpr std::uint32_t golden_ratio_bits = 0x9e3779b1;

constexpr std::uint32_t line_hash(std::uint64_t address) {
  return static_cast<std::uint32_t>(address >> 7U) * golden_ratio_bits;
}
constexpr std::size_t counts_offset(std::size_t blocks) { return sizeof(CountingHeader) + (blocks + 3) / 4 * 16; }
constexpr std::size_t log_offset(std::size_t blocks) {
  return counts_offset(blocks) + counter_slots * blocks * sizeof(BlockCount);
}

// What a stamping copy gathers for each unit, in that unit's cycles.
struct UnitStamps {
  std::uint64_t inverted_start = 0;
  std::uint64_t end = 0;
  std::uint64_t longest_thread = 0;
  std::uint64_t all_threads = 0;
  std::uint64_t at_barriers = 0;  // Of all threads.
  std::array<std::uint64_t, 3> unused{};
};

constexpr std::size_t stamp_slots = 1024;

static_assert(sizeof(CountingHeader) == 32 && sizeof(Record) == 16 && sizeof(UnitStamps) == 64);

}  // namespace warpsweep::counting
