// Finds out what a launch's arguments are.
#pragma once

#include "backends/opencl/capture/enqueued_launch.h"

namespace warpsweep::opencl {

// A driver need not describe a binary's arguments. They are then known by the objects that the program has made.
void hook_objects(cl_icd_dispatch& table);

// Some bytes of a buffer, or a whole image.
struct Storage {
  cl_mem object = nullptr;
  std::size_t offset = 0;
};

struct DescribedArguments {
  // The kernel's own, and then the memory that overlapping sub-buffers share.
  std::vector<capture::RecordedArgument> recorded;
  std::vector<Storage> storage;  // For each of those. Null for values.
};

DescribedArguments describe_arguments(cl_kernel kernel,
                                      const std::vector<SetArgument>& arguments);  // Throws capture::Refusal.

}  // namespace warpsweep::opencl
