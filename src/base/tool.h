#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace warpsweep {

// Every copy of a program: those on the PATH, then those in `folders`. Links to one file count once.
std::vector<std::string> find_copies(const std::string& name, std::vector<std::string> folders);
// The first of these programs that is on the PATH, or else in one of `folders`.
std::optional<std::string> find_tool(const std::vector<std::string>& names,
                                     const std::vector<std::string>& folders = {});

struct ToolResult {
  bool succeeded = false;
  std::string output;  // Standard output and error together.
};

// Waits for it. It joins this process's group, so it is killed with a worker that misses its deadline.
ToolResult run_tool(const std::vector<std::string>& command);

// A file for another program to read or write, which cannot be left behind.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {});
  int number() const { return file_.number(); }
  std::string path() const;
  std::string read() const { return read_file(path(), UINT64_MAX); }

 private:
  Descriptor file_;
};

}  // namespace warpsweep
