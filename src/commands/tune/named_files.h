#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpsweep {

// The existing files that a command line names: as a word, after an equals sign or a flag's letter, within a shell's
// command, or through their folder. A file on standard input counts too.
class NamedFiles {
 public:
  explicit NamedFiles(const std::vector<std::string>& command);

  std::optional<std::filesystem::path> first_changed() const;  // Or removed, since this was made.

 private:
  void add(const std::filesystem::path& path);

  std::map<std::filesystem::path, std::string> stamps_;
};

}  // namespace warpsweep
