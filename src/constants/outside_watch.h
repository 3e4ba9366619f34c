// A build that writes outside its copy would replace the user's own program with one of other constants. So the first
// build, whose source is still unchanged, is watched.
#pragma once

#include <map>

#include "constants/source_tree.h"

namespace warpsweep::constants {

// Watches the user's tree, what its links lead to, and the neighbours that its build files or the commands name.
class OutsideWatch {
 public:
  // The last of the words is the program.
  OutsideWatch(const SourceTree& tree, const std::vector<std::string>& command_words, std::filesystem::path out_folder);

  // Since this was made. Text does not count, since an editor or a log may change that meanwhile.
  std::optional<std::filesystem::path> written_file() const;

 private:
  std::map<std::filesystem::path, std::string> stamps() const;

  std::filesystem::path out_folder_;
  std::set<std::filesystem::path> places_;
  std::map<std::filesystem::path, std::string> before_;
};

}  // namespace warpsweep::constants
