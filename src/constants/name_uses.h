// Which names go into a kernel, its loops and its launch. It goes by spelling alone, so it finds too many rather than
// too few. Only builds and runs can show what a name does.
#pragma once

#include <map>
#include <set>
#include <span>

#include "constants/source_file.h"

namespace warpsweep::constants {

using Names = std::set<std::string>;

class NameUses {
 public:
  explicit NameUses(std::span<const Words> files);  // They must outlast this.

  // Each with the names that those are worked out from.
  Names in_kernel(const std::string& kernel) const;
  Names in_launch_of(const std::string& kernel) const;
  // Those that a loop of the kernel steps by, or that divide its number of turns. With less, a thread does more.
  Names strides_of(const std::string& kernel) const;

  Names index_factors_of(
      const std::string& kernel) const;  // Those by which it multiplies a thread's or a group's index.
  Names in_array_sizes_outside(const Names& kernels) const;  // Declared or allocated.

  std::set<std::size_t> files_with(const std::string& kernel) const;

 private:
  struct Body {
    c_code::Code code;
    std::size_t file = 0;
  };
  using Passages = std::multimap<std::string, c_code::Code>;

  void read_call(c_code::Code code, std::size_t name, std::size_t file);
  std::vector<c_code::Code> code_of(const std::string& kernel) const;
  // The passages, and the definitions that they lead to.
  std::vector<c_code::Code> followed(std::vector<c_code::Code> passages, bool (*is_followed)(c_code::Code)) const;

  Passages definitions_;
  std::multimap<std::string, Body> functions_;
  std::vector<c_code::Code> array_sizes_;
  Passages launches_;  // By the name before <<<. Otherwise that is empty.
};

}  // namespace warpsweep::constants
