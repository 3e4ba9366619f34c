#pragma once

#include <stop_token>

#include "base/command.h"
#include "plan/status.h"

namespace warpsweep {

struct Execution {
  std::string output;
  double wall_us = 0;
  std::string errors;
};

// With `folder` in place of each folder_mark.
std::string in_folder(const std::string& text, const std::string& folder);
Command in_folder(Command command, const std::string& folder);

// Runs a command to its end, and leaves none of its processes behind. Throws a RowFailure of the status `on_failure`,
// with what the command printed, or else of a timeout. Throws Interrupted on Ctrl-C, or when asked to stop.
Execution execute(const Command& command, Status on_failure, double timeout_s, const std::stop_token& stop = {},
                  int input = -1);

}  // namespace warpsweep
