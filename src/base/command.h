#pragma once

#include <map>
#include <string>
#include <vector>

namespace warpsweep {

// Nothing goes through a shell.
struct Command {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;  // Added to this process's own.
  std::string folder;                              // Where it starts. Empty for where this process is.

  // Puts `entry` first in a list such as PATH, and keeps what the process would have had there.
  void prepend_to(const std::string& variable, const std::string& entry);
};

}  // namespace warpsweep
