// How much of a pool is held for a launch, and how much of that is saved. No call tells what a kernel reads. A replay
// shows whether it was enough. All of it throws capture::Refusal.
#pragma once

#include "backends/cuda/capture/program_textures.h"
#include "backends/cuda/capture/reach.h"

namespace warpsweep::cuda {

bool has_pool(const Allocations& allocations);

Reach reach_of(const ProgramLaunch& launch, const std::vector<ProgramTextures::Object>& textures, Reach empty);

// Before the launch: the widest windows that fit in --max-bytes.
Reach widest_reach(const ProgramLaunch& launch, const std::vector<ProgramTextures::Object>& textures,
                   const Allocations& allocations, capture::Purpose purpose);

// After it: what it wrote, and after each pointer as much as the card can read in the time that it took.
Reach::Blocks touched_blocks(const Reach& widest, const std::map<CUdeviceptr, Extent>& written, std::uint64_t time_ns);

}  // namespace warpsweep::cuda
