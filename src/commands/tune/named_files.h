#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/command.h"

namespace warpsweep {

// The existing files that a command line names: as a word, after an equals sign or a flag's letter, within a shell's
// command, or through their folder. A file on standard input counts too, and so do descriptors that
// the program inherits.
class NamedFiles {
 public:
  // A command with a folder runs in a copy of its tree, whose files do not count.
  explicit NamedFiles(const Command& command);

  // Since this was made. It continues "The program was not run again, since ...".
  std::optional<std::string> doubt() const;

 private:
  void add(const std::filesystem::path& path);

  std::map<std::filesystem::path, std::string> stamps_;
  std::optional<std::filesystem::path> pipe_;
  std::map<int, std::int64_t> descriptors_;  // Inherited ones, with where they stand.
};

}  // namespace warpsweep
