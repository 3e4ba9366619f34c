// Cuts the memory that a launch reaches into a config's buffers.
#pragma once

#include "backends/cuda/capture/reach.h"

namespace warpsweep::cuda {

struct MemoryPart {
  Extent extent;
  const Reach::Block* block = nullptr;
};

// One allocation often holds many arrays, each of its own type. So it is cut wherever an argument points.
std::vector<MemoryPart> parts_between(const Reach::Blocks& blocks, const std::multiset<CUdeviceptr>& cuts);

// Much of what is saved of a pool is the same for many launches. In pieces that end at round addresses, the store keeps
// it only once. Neighbours that `is_zero` stay together.
std::vector<MemoryPart> in_pieces(const MemoryPart& part, const std::function<bool(Extent)>& is_zero);

// The launch's parameters, and after them the parts to which none of those points by itself.
std::vector<capture::RecordedArgument> arguments_of(const ProgramLaunch& launch, const std::vector<MemoryPart>& parts);

}  // namespace warpsweep::cuda
