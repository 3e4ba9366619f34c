#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace warpsweep {

// The first of these programs that is on the PATH or in the CUDA Toolkit.
std::optional<std::string> find_tool(const std::vector<std::string>& names);

struct ToolResult {
  bool succeeded = false;
  std::string output;  // Standard output and error together.
};

// Throws a `timeout` RowFailure where it takes too long.
ToolResult run_tool(const std::vector<std::string>& command, double timeout_s);

// A file for another program to read or write, which cannot be left behind.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {});

  std::string path() const;
  std::string read() const { return read_file(path(), UINT64_MAX); }

 private:
  Descriptor file_;
};

}  // namespace warpsweep
