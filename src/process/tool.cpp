#include "process/tool.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "plan/status.h"
#include "process/child_process.h"

namespace warpsweep {

std::optional<std::string> find_tool(const std::vector<std::string>& names) {
  const char* const path = std::getenv("PATH");
  for (const std::string& name : names) {
    for (const std::string& folder : split(fmt::format("{}:/usr/local/cuda/bin", path ? path : ""), ':')) {
      std::string candidate = fmt::format("{}/{}", folder, name);
      if (!folder.empty() && access(candidate.c_str(), X_OK) == 0) return candidate;
    }
  }
  return std::nullopt;
}

ToolResult run_tool(const std::vector<std::string>& command, double timeout_s) {
  ChildProcess process(command);
  process.keep_all_output();
  if (!process.let_finish(timeout_s))
    throw RowFailure(Status::timeout, fmt::format("{} was still running after {:g} s", command.front(), timeout_s));
  return {process.wait() == 0, process.take_output()};
}

MemoryFile::MemoryFile(std::string_view bytes) : file_(memfd_create("warpsweep", MFD_CLOEXEC)) {
  if (file_.number() < 0 || !file_.write_all(bytes))
    throw OutputError("cannot make a file in memory: " + system_error_text());
}

std::string MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.number()); }

}  // namespace warpsweep
