// What came of tuning a source's constants, as tuning.json holds it.
#pragma once

#include "capture/geometry.h"
#include "constants/patch.h"
#include "plan/status.h"

namespace warpsweep::constants {

// One build. `skipped` is for one whose answers or work could not be shown to be the same.
struct Attempt {
  Changes changes;
  Status status = Status::ok;
  std::optional<std::string> message;
  std::optional<double> total_us;  // Of the program's kernels.
};

struct PatchedKernel {
  std::string name;
  std::vector<std::string> ids;  // Of the unchanged kernels of that name.
  double before_us = 0;
  double after_us = 0;
  capture::Geometry geometry;  // Of its costliest launches, after the patch.
};

struct Patch {
  Changes changes;
  double before_us = 0;  // The medians of runs that took turns.
  double after_us = 0;
  std::int64_t runs = 0;               // Of each side.
  bool is_exact = true;                // Otherwise its floats differ by rounding.
  std::vector<PatchedKernel> kernels;  // Those whose launches or time it changes.
};

struct Findings {
  std::optional<std::string> hindrance;  // It continues "The program's constants were not tuned: ...".
  std::vector<Attempt> attempts;
  std::optional<Patch> patch;
};

}  // namespace warpsweep::constants
