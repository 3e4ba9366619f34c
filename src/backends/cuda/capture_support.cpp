#include "backends/cuda/capture_support.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/size_limits.h"
#include "base/tool.h"

namespace warpsweep::cuda {
namespace {

// Empty without the tool.
std::string unpacked_ptx(const std::filesystem::path& file) {
  if (std::string text = read_file(file, UINT64_MAX); text.find('\0') == std::string::npos) return text;
  for (const std::string& cuobjdump : find_copies("cuobjdump", toolkit_programs())) {
    const ScratchFolder folder;
    if (!run_tool({"env", "-C", folder.path(), cuobjdump, "-xptx", "all", absolute(file)}).succeeded) continue;
    if (const std::filesystem::directory_iterator found(folder.path()); found != end(found))
      return read_file(found->path(), UINT64_MAX).c_str();  // NOLINT(*-redundant-string-cstr): it is padded
  }
  return "";
}

}  // namespace

std::vector<Setting> capture_environment(const std::string& library) {
  constexpr const char* injection = "CUDA_INJECTION64_PATH";
  if (const char* const other = std::getenv(injection); other && *other != '\0')
    throw InputError(fmt::format("{} names another profiler, and CUDA takes only one; unset it", injection));
  std::vector<std::string> folders;
  for (const std::filesystem::path& folder : library_folders()) folders.push_back(absolute(folder));
  return {{injection, library}, {cupti_folders_variable, fmt::to_string(fmt::join(folders, ":"))}};
}

void complete_capture(const capture::RecordedLaunch& launch, const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "kernel.ptx";
  const std::string ptx = exists(file) ? unpacked_ptx(file) : "";
  remove(file);
  if (ptx.size() <= limits::source_bytes && mentions(ptx, {".entry " + launch.symbol})) write_atomically(file, ptx);
}

}  // namespace warpsweep::cuda
