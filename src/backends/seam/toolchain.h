#pragma once

#include <string>

#include "plan/device_info.h"
#include "plan/program.h"
#include "plan/status.h"

namespace warpsweep {

// Turns a file into a binary with a resource report. Only workers call `identify` and `compile`.
struct Toolchain {
  std::string name;
  std::string compiled_ending;  // Of the files that it takes. Empty for source.
  bool is_selectable = false;   // By kernel.compiler.
  bool opens_device = false;
  std::size_t compiles_per_opening = 2;  // Opening a card takes as long as so many.
  bool (*serves)(const DeviceInfo& target) = nullptr;

  // Both throw NoDeviceError, with the cure, where it is not installed or does not know the target.
  std::string (*identify)(const DeviceInfo& target) = nullptr;
  // Throws BuildFailure. Its scratch folders take the prefix, by which they are found if the worker is killed.
  CompiledProgram (*compile)(const Program& program, const DeviceInfo& target,
                             const std::string& scratch_prefix) = nullptr;
};

// How far a failed build got.
enum class BuildStage {
  starting,     // The toolchain refused its options, or is broken.
  unsupported,  // The file uses what this toolchain lacks.
  preprocessing,
  parsing,
  certain  // Every toolchain would fail alike.
};

struct BuildFailure : RowFailure {
  BuildFailure(Status kind, const std::string& message, BuildStage reached, std::size_t error_count)
      : RowFailure(kind, message), stage(reached), errors(error_count) {}
  BuildStage stage;
  std::size_t errors;
};

}  // namespace warpsweep
