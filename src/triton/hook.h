// Puts the hook of scripts/triton_hook/ into the Python processes of one run, and gives it its orders.
#pragma once

#include "base/command.h"
#include "capture/orders.h"

namespace warpsweep::triton {

// How the hook builds other configs of the costly kernels, as the program ends.
struct Search {
  std::size_t most_configs = 0;  // Of each kernel. With 0, nothing is built.
  std::size_t jobs = 1;
  double timeout_s = 0;  // For all the builds, and as much again for each full hundred of them.
};

// `run_folder` is that of the capture libraries, and the hook's own lies beside it. Throws OutputError.
Command hooked(Command command, const capture::Orders& orders, const Search& search,
               const std::filesystem::path& run_folder);

// It holds the hook's code and builds, for all the runs.
std::filesystem::path hook_folder(const std::filesystem::path& work_folder);

}  // namespace warpsweep::triton
