#include "base/tool.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <set>

#include "base/child.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/passing_fault.h"
#include "base/text.h"

namespace warpsweep {

std::vector<std::string> find_copies(const std::string& name, std::vector<std::string> folders) {
  const char* const path = std::getenv("PATH");
  const std::vector<std::string> on_path = split(path ? path : "", ':');
  folders.insert(folders.begin(), on_path.begin(), on_path.end());
  std::vector<std::string> copies;
  std::set<std::filesystem::path> files;
  for (const std::string& folder : folders) {
    const std::string candidate = fmt::format("{}/{}", folder, name);
    std::error_code ignored;
    if (!folder.empty() && access(candidate.c_str(), X_OK) == 0 &&
        files.insert(std::filesystem::canonical(candidate, ignored)).second)
      copies.push_back(candidate);
  }
  return copies;
}

std::optional<std::string> find_tool(const std::vector<std::string>& names, const std::vector<std::string>& folders) {
  for (const std::string& name : names) {
    if (const auto copies = find_copies(name, folders); !copies.empty()) return copies.front();
  }
  return std::nullopt;
}

ToolResult run_tool(const std::vector<std::string>& command) {
  const MemoryFile output;
  const std::map<int, int> streams{{STDOUT_FILENO, output.number()}, {STDERR_FILENO, output.number()}};
  const int status = reported_as<NoDeviceError>([&] { return Child({command}, streams, Attachment::attached); }).reap();
  throw_if_interrupted();
  if (was_killed_from_outside(status)) throw ToolKilled(fmt::format("{} was {}", command.front(), killed_from_outside));
  return {status == 0, output.read()};
}

MemoryFile::MemoryFile(std::string_view bytes) : file_(memfd_create("warpsweep", MFD_CLOEXEC)) {
  if (file_.number() < 0 || !file_.write_all(bytes))
    throw OutputError("cannot make a file in memory: " + system_error_text());
}

std::string MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.number()); }

}  // namespace warpsweep
