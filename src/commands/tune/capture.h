#pragma once

#include "base/shape.h"
#include "capture/recording.h"
#include "commands/tune/watched_program.h"

namespace warpsweep {

struct CapturedKernel {
  std::string name;  // The kernel's, with a number after it where that is taken.
  std::uint64_t launches = 0;
  double total_us = 0;
  capture::RecordedLaunch launch;   // The chosen one, or else the first.
  std::filesystem::path recording;  // Where the library left it.
  std::filesystem::path config;     // Empty where there is a message.
  std::string message;

  std::optional<Shape> work_group() const;  // None where the program left it to the driver.
  std::optional<Shape> groups() const;
};

struct Capture {
  ProgramEnd end;
  std::vector<CapturedKernel> kernels;  // The costliest first.

  double total_us() const;
};

// However the program ends, what it saved becomes configs. Throws InputError or OutputError before it starts.
Capture capture_program(const CaptureRequest& request);

}  // namespace warpsweep
