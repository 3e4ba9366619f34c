#pragma once

#include "backends/cuda/capture/launch.h"
#include "backends/cuda/capture/reach.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {

// What the library knows of the program.
struct ProgramState {
  LoadedCode loaded;
  Allocations allocations;
  bool has_textures = false;
  bool has_surfaces = false;
};

// All of these throw capture::Refusal, and need an idle device.

// Adds the variables of the launch's module, and what its arguments point to.
void add_reach(Reach& reach, const ProgramLaunch& launch);

// For a launch that the library is to make itself.
void require_undoable(const ProgramLaunch& launch, const ProgramState& program);

// Copies the memory that the launch can reach. Pointers may lie in the data, so a trial runs on the program's own
// memory, and the copy is put back.
std::unique_ptr<capture::HeldLaunch> hold(const ProgramLaunch& launch, const ProgramState& program);

}  // namespace warpsweep::cuda
