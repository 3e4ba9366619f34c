#pragma once

#include "backends/cuda/capture/launch.h"
#include "backends/cuda/capture/program_textures.h"
#include "backends/cuda/capture/reach.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {

// What the library knows of the program.
struct ProgramState {
  LoadedCode loaded;
  Allocations allocations;
  ProgramTextures textures;
  std::map<std::pair<const capture::KernelRecord*, capture::Geometry>, capture::Site>
      node_sites;  // Where each went into a graph.
};

// Copies the memory that the launch can reach. Pointers may lie in the data, so a trial runs on the program's own
// memory, and the copy is put back. It needs an idle device, and throws capture::Refusal.
std::unique_ptr<capture::HeldLaunch> hold(const ProgramLaunch& launch, ProgramState& program, capture::Purpose purpose);

}  // namespace warpsweep::cuda
