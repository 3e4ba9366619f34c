#pragma once

#include <cupti.h>

#include "capture/geometry.h"

// Changes a launch by writing to the parameters that CUPTI shows before the driver reads them. NVIDIA does not
// document that this works, so it is proved first.
namespace warpsweep::cuda {

struct Rewrite {
  capture::Geometry geometry;
  CUfunction function = nullptr;  // Null keeps the launch's own.
};

// `call` is a launch, plain or with attributes, that is about to begin.
void rewrite(const CUpti_CallbackData& call, const Rewrite& wanted);

// The first call launches a kernel that reports its sizes, and tells the user if they were not changed. That must
// wait while a graph is being recorded.
bool rewriting_works();
bool swapping_works();  // Likewise, for the function.

// The proof's own launches come through the callback, on a thread for which this is set.
inline thread_local std::optional<Rewrite> proving_with;

}  // namespace warpsweep::cuda
