#pragma once

#include <sys/types.h>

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

// A detached process has no input unless `streams` gives one, and a group of its own, so it misses the terminal's
// Ctrl-C.
enum class Attachment { attached, detached };

// `streams` maps the child's descriptors to this process's. A detached one joins `group`, if that is given.
// Throws std::system_error.
pid_t spawn(const Command& command, const std::map<int, int>& streams, Attachment attachment, pid_t group = 0);

}  // namespace warpsweep
