#pragma once

#include "backends/cuda/capture/launch.h"
#include "backends/cuda/capture/snapshot.h"

namespace warpsweep::cuda {

// What the library knows of the program.
struct ProgramState {
  LoadedCode loaded;
  Allocations allocations;
  bool has_textures = false;
  bool has_surfaces = false;
};

// Adds the variables of the launch's module, and what its arguments point to. Throws capture::Refusal.
void add_reach(Snapshot& snapshot, const ProgramLaunch& launch);

// Saves a launch's code and the memory that it can reach. It waits for the device, and turns a failure into a refusal.
class LaunchSaver {
 public:
  LaunchSaver(const ProgramLaunch& launch, const ProgramState& program);  // Before the launch.
  void finish(CUresult launch_result);                                    // After it.

 private:
  void save_code(const ProgramKernel& kernel, const LoadedCode& loaded);
  void describe_arguments(const ProgramLaunch& launch);
  void save_memory() const;

  const capture::KernelRecord& record_;
  capture::RecordedLaunch recorded_;
  Snapshot before_;
};

}  // namespace warpsweep::cuda
