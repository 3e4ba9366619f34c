#pragma once

#include <map>

#include "constants/named_constant.h"

namespace warpsweep::constants {

// Another value for a constant, in one place.
struct Change {
  std::string name;
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::string file;
  std::int64_t line = 0;
  Place place;  // It is not saved.
};

using Changes = std::vector<Change>;

Changes changes_for(const Constant& constant, std::int64_t value, std::span<const SourceFile> files);

using EditedFiles = std::map<std::filesystem::path, std::string>;

EditedFiles edited_files(const Changes& changes, std::span<const SourceFile> files);
std::string patch_text(const Changes& changes,
                       std::span<const SourceFile> files);  // For patch -p1. Throws OutputError.

}  // namespace warpsweep::constants
