#pragma once

#include "capture/held_launch.h"

namespace warpsweep::opencl {

// All that a build read, as it was then. A program may rewrite or remove its headers afterwards.
struct ProgramSource {
  std::string text;  // Empty where it is not known.
  std::string options;
  std::filesystem::path working_folder;
  capture::Headers headers;  // Every file that an #include could mean, whichever the compiler took.
  std::string fingerprint;   // Of the text, the options and the headers' texts.
};

ProgramSource source_as_of_now(std::string text, std::string options);

}  // namespace warpsweep::opencl
