// The memory that kernels get from `malloc` and `new`. It lies among the driver's own addresses, and no call tells
// where.
#pragma once

#include <span>

#include "backends/cuda/capture/allocations.h"

namespace warpsweep::cuda {

// Before each launch of a kernel that allocates. The first time, while the heap is still empty, a kernel of the
// library's allocates all of it and frees it again. Without `may_look`, and outside `capture` and `tune`, it stays
// unknown.
void note_heap_in_use(bool may_look);

Extent device_heap();  // Of the current context. Empty where it is not in use, or not known.
bool has_unknown_heap();

// A replay cannot have the driver's addresses. So in a capture the heap moves by this much, with all pointers to it.
constexpr CUdeviceptr heap_move = 0x5000'0000'0000;

// The bytes come from that address, which gives their alignment.
void move_heap_pointers(std::span<char> bytes, CUdeviceptr address);

}  // namespace warpsweep::cuda
