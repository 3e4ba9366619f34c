#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpsweep::constants {

// The absolute paths by which a tree's files and the user's commands may name its root, with and without links.
class RootSpellings {
 public:
  explicit RootSpellings(const std::filesystem::path& root);

  void add_cmakes(const std::filesystem::path& cache_file);

  // With `folder` in place of each.
  std::string moved(std::string text, const std::string& folder) const;

 private:
  void add(const std::string& path);

  std::vector<std::string> all_;  // The canonical one first.
};

}  // namespace warpsweep::constants
