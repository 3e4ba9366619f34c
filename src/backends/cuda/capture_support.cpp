#include "backends/cuda/capture_support.h"

#include <fmt/format.h>

#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/size_limits.h"
#include "base/tool.h"

namespace warpsweep::cuda {
namespace {

// Empty without the tool.
std::string unpacked_ptx(const std::filesystem::path& file, const std::optional<std::string>& cuobjdump) {
  if (std::string text = read_file(file, UINT64_MAX); text.find('\0') == std::string::npos) return text;
  if (!cuobjdump) return "";
  const ScratchFolder folder;
  run_tool({"env", "-C", folder.path(), *cuobjdump, "-xptx", "all", absolute(file)});
  const std::filesystem::directory_iterator found(folder.path());
  return found == end(found)
             ? ""
             : read_file(found->path(), UINT64_MAX).c_str();  // NOLINT(*-redundant-string-cstr): it is padded
}

}  // namespace

std::vector<Setting> capture_environment(const std::string& library) {
  constexpr const char* injection = "CUDA_INJECTION64_PATH";
  if (const char* const other = std::getenv(injection); other && *other != '\0')
    throw InputError(fmt::format("{} names another profiler, and CUDA takes only one; unset it", injection));
  for (const std::filesystem::path& folder : library_folders()) {
    if (exists(folder / "libcupti.so") || exists(folder / "libcupti.so.13"))
      return {{injection, library}, {cupti_folder_variable, folder}};
  }
  return {{injection, library}};
}

void complete_capture(const capture::RecordedLaunch& launch, const std::filesystem::path& folder) {
  const auto cuobjdump = find_tool({"cuobjdump"}, toolkit_programs());
  const std::filesystem::path file = folder / "kernel.ptx";
  const std::string ptx = exists(file) ? unpacked_ptx(file, cuobjdump) : "";
  remove(file);
  if (ptx.size() <= limits::source_bytes && mentions(ptx, {".entry " + launch.symbol})) write_atomically(file, ptx);
}

}  // namespace warpsweep::cuda
