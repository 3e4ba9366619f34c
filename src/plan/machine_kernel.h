#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace warpsweep {

// One kernel of a binary, as much of it as an instrumented copy needs.
struct MachineKernel {
  std::string symbol;
  int capability = 0;   // 90 for sm_90.
  std::string listing;  // With the lines of its source, where the binary names them.
  std::string code;
  std::set<std::uint64_t> relocated;  // The addresses of the instructions that the loader changes.
  unsigned registers = 0;
  unsigned stack_bytes = 0;
  unsigned next_parameter = 0;  // Where a further pointer would lie among the constants.
};

// Other code for such a kernel, which takes that further pointer.
struct MachineEdit {
  std::string symbol;
  std::string code;
  std::map<std::uint64_t, std::uint64_t> moves;  // Of instructions, from their old addresses.
  unsigned registers = 0;
  unsigned more_stack_bytes = 0;
};

}  // namespace warpsweep
