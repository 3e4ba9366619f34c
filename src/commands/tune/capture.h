#pragma once

#include "commands/tune/watched_program.h"

namespace warpsweep {

constexpr const char* left_out_by_pattern = "--kernel leaves it out";

struct CapturedKernel : WatchedKernel {
  std::string name;              // The kernel's, with a number after it where that is taken.
  std::filesystem::path config;  // Empty where there is a message.
  std::string message;

  std::filesystem::path folder() const { return config.parent_path() / name; }
};

struct Capture {
  ProgramEnd end;
  std::vector<CapturedKernel> kernels;  // The costliest first.
  std::set<std::string> problems;       // What kept a library from working.
  double total_us = 0;
  std::filesystem::path home;  // Of the configs.
};

// However the program ends, what it saved becomes configs. Throws InputError or OutputError before it starts.
Capture capture_program(const CaptureRequest& request);

}  // namespace warpsweep
