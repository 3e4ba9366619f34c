#pragma once

#include <map>
#include <set>
#include <string>

#include "whole_program/watching.h"

namespace warpsweep::constants {

// What one run did with the kernels of one name. Their ids and template arguments change with a constant.
struct KernelUse {
  std::uint64_t launches = 0;
  double total_us = 0;
  double threads = 0;         // Of all its launches.
  double needed_threads = 0;  // Without those that may only fill up a last group.
  std::set<capture::Geometry> geometries;
  capture::Geometry costliest;
  std::set<std::string> ids;
};

using KernelUses = std::map<std::string, KernelUse>;

KernelUses kernel_uses_in(const ProgramProfile& profile);
bool have_same_sizes(const KernelUses& one, const KernelUses& other);
bool have_same_code(const KernelUses& one, const KernelUses& other);

}  // namespace warpsweep::constants
