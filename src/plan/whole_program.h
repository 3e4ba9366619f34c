#pragma once

#include <optional>

#include "base/command.h"
#include "base/shape.h"

namespace warpsweep {

// Stands for a variant's own folder, which is known only once it is built.
constexpr const char* folder_mark = "{dir}";

// One variant of a study that builds and runs a program in place of a kernel.
struct ProgramRun {
  Command command;
  std::string output_file;  // Empty for standard output.
  std::vector<std::string> ignored_lines;
};

// What such a run was seen to do, with the launch of its costliest kernel.
struct Observation {
  std::optional<Shape> work_group;
  std::optional<Shape> groups;
  std::optional<std::int64_t> registers;
  std::optional<double> occupancy;
  std::vector<std::string> notes;
};

}  // namespace warpsweep
