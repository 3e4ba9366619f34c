#pragma once

#include "whole_program/watching.h"

namespace warpsweep {

struct CaptureRequest : SavingRule {
  std::vector<std::string> command;
  std::filesystem::path out;
  bool keeps_stdout_free = false;  // The program's output then goes to standard error.
};

struct ProgramEnd {
  int exit_status = 0;  // 128 and the signal's number, as in a shell, where one ended it.
  bool was_interrupted = false;
};

// Runs the program with the capture libraries, which record into `folder`. Throws InputError where it cannot start.
ProgramEnd run_watched(const CaptureRequest& request, const std::filesystem::path& folder);

}  // namespace warpsweep
