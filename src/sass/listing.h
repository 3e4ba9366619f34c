#pragma once

#include <stdexcept>

#include "counting/code.h"
#include "plan/machine_kernel.h"
#include "sass/access.h"

namespace warpsweep::sass {

// Why no instrumented copy can be made. It continues "its machine code ...".
struct Untraceable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ListedInstruction : Instruction {
  std::size_t operation = 0;
  bool is_movable = false;  // It does the same at any address.
  std::optional<Access> access;
  std::size_t site = 0;  // Of that access.
};

struct Kernel : MachineKernel {
  std::vector<ListedInstruction> instructions;
  unsigned stack_top = 0;  // Where the constants hold it.
};

// The kernels of one job, in basic blocks that are numbered through all of them.
struct Listing {
  explicit Listing(const std::vector<MachineKernel>& machine_kernels);  // Throws Untraceable.

  std::vector<Kernel> kernels;
  counting::Code code;
};

}  // namespace warpsweep::sass
