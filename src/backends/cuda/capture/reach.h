#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "backends/cuda/capture/allocations.h"
#include "backends/cuda/capture/launch.h"

namespace warpsweep::cuda {

// How much of a pool is taken for each pointer into it. Nothing tells a pool from one large array.
struct Window {
  std::size_t pool_bytes = SIZE_MAX;  // An allocation up to this size is taken whole.
  std::size_t bytes = 0;              // From the pointer on.
  std::size_t array_bytes = 0;        // So is an array up to this size that is known to lie around the pointer.
};

// All the memory that can be reached from a launch's arguments and its module's variables, through any pointers in
// that memory. It throws capture::Refusal.
class Reach {
 public:
  struct Block {
    Extent extent;
    Allocation allocation;
    std::string variable;  // Empty for an allocation, and for a variable that is reached through a pointer.

    bool is_cut_short() const { return extent.end() < allocation.extent.end(); }
    bool is_whole() const { return extent.bytes == allocation.extent.bytes; }
  };
  using Blocks = std::map<CUdeviceptr, Block>;

  // It stops once it has more than `most_bytes`.
  Reach(const Allocations& allocations, Window window, std::size_t most_bytes = SIZE_MAX)
      : allocations_(&allocations), window_(window), most_bytes_(most_bytes) {}

  void add_launch(const ProgramLaunch& launch);
  void add_pointer(CUdeviceptr word);                               // It need not be one.
  void forget(const std::function<bool(const Extent&)>& is_stale);  // Such blocks are searched anew when reached.

  std::size_t bytes() const { return bytes_; }
  bool fits() const { return bytes_ <= most_bytes_; }
  const Window& window() const { return window_; }
  const Blocks& blocks() const { return blocks_; }
  bool is_reached_through_memory(CUdeviceptr allocation) const { return pointed_to_.contains(allocation); }

  // Whether the pointers or the program's writes show several arrays in the allocation.
  bool is_surely_a_pool(const Allocation& allocation) const;

  // What the same pointers reach through a smaller window, and what was written.
  Blocks within(std::size_t window_bytes, const std::map<CUdeviceptr, Extent>& written) const;

 private:
  std::optional<Allocation> known_allocation(CUdeviceptr word) const;
  bool is_windowed(const Allocation& allocation) const;
  Extent window_at(CUdeviceptr pointer, const Allocation& allocation, std::size_t window_bytes) const;
  void follow(std::vector<std::pair<CUdeviceptr, Allocation>> waiting);

  const Allocations* allocations_;
  Window window_;
  std::size_t most_bytes_;
  std::map<CUdeviceptr, Extent> variables_;
  std::set<CUdeviceptr> arguments_;
  std::map<CUdeviceptr, Allocation> pool_pointers_;
  Blocks blocks_;
  std::set<CUdeviceptr> pointed_to_;
  std::size_t bytes_ = 0;
};

}  // namespace warpsweep::cuda
