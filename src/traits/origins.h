#pragma once

#include "traits/flow.h"

namespace warpsweep::flow {

constexpr std::size_t most_arguments = 256;  // Those beyond share a bit, and so seem to be both read and written.

// What has gone into a value, anywhere in the kernel.
struct Origins {
  std::bitset<12> indexes;       // By their names.
  std::bitset<3> own_thread;     // The thread's index, but not by way of memory.
  std::bitset<3> linear_thread;  // And through nothing but sums and products.
  std::bitset<3> threads_data;   // Loaded from a place that the thread's index gives.
  std::bitset<3> index_test;     // The thread's index, held against something else.
  std::bitset<3> group_stride;
  std::bitset<3> grid_stride;
  std::bitset<most_arguments> arguments;
  std::bitset<static_cast<std::size_t>(Bits::nothing)>
      bits;  // What it may be. For a pointer in C, what it was cast to.
  bool is_shared_address = false;
  bool is_private_address = false;
  bool is_from_atomic = false;

  bool has(Index kind, std::size_t axis) const { return indexes[Flow::index(kind, axis)]; }
  bool is_on_chip() const { return is_shared_address || is_private_address; }
  bool operator==(const Origins&) const = default;

  void add(const Origins& other) {
    indexes |= other.indexes;
    own_thread |= other.own_thread;
    linear_thread |= other.linear_thread;
    threads_data |= other.threads_data;
    index_test |= other.index_test;
    group_stride |= other.group_stride;
    grid_stride |= other.grid_stride;
    arguments |= other.arguments;
    bits |= other.bits;
    is_shared_address |= other.is_shared_address;
    is_private_address |= other.is_private_address;
    is_from_atomic |= other.is_from_atomic;
  }
};

struct Trace {
  std::vector<Origins> origins;                            // By name.
  std::array<std::set<const Stretch*>, 3> striding_loops;  // For each axis.
  std::array<std::set<std::size_t>, 3> strides;            // The steps that give a thread's next item.
};

Trace trace(const Flow& flow);

// Whether what a striding loop does for an item depends on which thread takes it, or on that thread's earlier items.
bool ties_items_to_threads(const Flow& flow, const Trace& trace, std::size_t axis);

}  // namespace warpsweep::flow
