// What it takes to run a launch once more than the program does, and leave no trace. All of it needs an idle device,
// and throws capture::Refusal.
#pragma once

#include "backends/cuda/capture/backup.h"
#include "backends/cuda/capture/held_memory.h"

namespace warpsweep::cuda {

void require_undoable(const ProgramLaunch& launch);

// The host may write to its memory meanwhile, and to put a copy back would undo that.
void require_devices_own(const Allocation& allocation, const Allocations& programs);

// Copies of the program's pinned memory, which the host knows nothing of.
class StandIns {
 public:
  ProgramLaunch redirected(ProgramLaunch launch, const Allocations& programs);

 private:
  std::map<CUdeviceptr, OwnMemory> copies_;
};

// Puts back all that some launches, copies and fills can reach. It keeps whole pools, but none of their zeros.
class Undo {
 public:
  explicit Undo(const ProgramState& program) : program_(program), reach_(program.allocations, {}) {}

  ProgramLaunch keep_for(const ProgramLaunch& launch);  // Gives the launch to make in its place.
  bool keep_for(CUdeviceptr target);                    // False where that is not the device's memory.
  void restore() const;

 private:
  struct Piece {
    Extent extent;
    capture::Fingerprint fingerprint;
    std::unique_ptr<Backup> backup;  // Null for zeros.
  };

  void keep_what_is_new();

  const ProgramState& program_;
  Reach reach_;
  std::set<CUdeviceptr> targets_;  // Of the copies and fills since the last launch.
  StandIns stand_ins_;
  std::map<CUdeviceptr, Piece> pieces_;
  std::map<void*, HeldArray> surfaces_;
  std::uint64_t bytes_in_files_ = 0;
};

}  // namespace warpsweep::cuda
