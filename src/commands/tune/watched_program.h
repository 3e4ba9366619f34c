#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpsweep {

struct CaptureRequest {
  std::vector<std::string> command;
  std::filesystem::path out;
  std::string kernel_pattern;  // A POSIX extended regular expression. Empty for the costliest kernels.
  std::int64_t launch = 1;     // Of each kernel, from 1.
  std::int64_t max_bytes = std::int64_t{4} << 30;
  bool keeps_stdout_free = false;  // The program's output then goes to standard error.
};

struct ProgramEnd {
  int exit_status = 0;  // 128 and the signal's number, as in a shell, where one ended it.
  bool was_interrupted = false;
};

// Runs the program with the capture libraries, which record into `folder`. Throws InputError where it cannot start.
ProgramEnd run_watched(const CaptureRequest& request, const std::filesystem::path& folder);

}  // namespace warpsweep
