#pragma once

#include <filesystem>
#include <istream>
#include <memory>

namespace warpsweep {

// A file of results, plain or gzipped, read a piece at a time. Opening and reading throw InputError or Interrupted.
class SavedFile {
 public:
  explicit SavedFile(const std::filesystem::path& path);
  std::istream& text() { return text_; }

 private:
  std::unique_ptr<std::streambuf> buffer_;
  std::istream text_;
};

}  // namespace warpsweep
