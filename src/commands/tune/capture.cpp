#include "commands/tune/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "commands/tune/captured_config.h"
#include "commands/tune/out_folder.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

void check_pattern(const std::string& text) {
  try {
    const capture::Pattern pattern(text);
  } catch (const std::invalid_argument& error) {
    throw LocatedError("--kernel", error.what());
  }
}

// So that a file stays private when it is moved out.
void make_private(const fs::path& folder) {
  permissions(folder, fs::perms::owner_all);
  for (const fs::path& path : fs::recursive_directory_iterator(folder))
    permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove);
}

// Empty where it was saved.
std::string why_unsaved(const WatchedKernel& kernel, const SavingRule& rule) {
  if (kernel.has_chosen_launch) return kernel.launch.refusal;
  if (!capture::Pattern(rule.kernel_pattern).matches(kernel.launch)) return left_out_by_pattern;
  if (std::cmp_less(kernel.tally.launches, rule.launch)) return fmt::format("it has no launch {}", rule.launch);
  return "the program ended while it was being saved, or the disk is full";
}

void keep(CapturedKernel& kernel, const fs::path& folder, DeviceFinder& finder) {
  try {
    rename(kernel.recording, folder);
    for (const char* file : {capture::tally_file, capture::first_launch_file, capture::chosen_launch_file})
      remove(folder / file);
    kernel.config = write_captured_config(kernel.launch, folder, finder);
    make_private(folder);
  } catch (const std::runtime_error& error) {
    kernel.message = error.what();
    remove_all(folder);
    fs::remove(folder.string() + ".json");
  }
}

}  // namespace

Capture capture_program(const CaptureRequest& request) {
  constexpr std::size_t most_kept = 10;
  check_pattern(request.kernel_pattern);
  OutFolder out(request.out);
  Capture capture{.end = run_watched(request, out.work())};
  capture.home = out.home();
  const Watch watch = read_watch(out.work());
  capture.problems = watch.problems;
  capture.total_us = watch.total_us();
  for (const WatchedKernel& kernel : watch.kernels)
    capture.kernels.push_back({kernel, kernel.launch.name, {}, why_unsaved(kernel, request)});

  DeviceFinder finder;
  std::size_t kept = 0;
  for (CapturedKernel& kernel : capture.kernels) {
    kernel.name = out.claim(kernel.name);
    if (kernel.message.empty() && request.kernel_pattern.empty() && ++kept > most_kept)
      kernel.message = fmt::format("only the {} costliest are kept; choose it with --kernel", most_kept);
    if (kernel.message.empty()) keep(kernel, out.home() / kernel.name, finder);
  }
  return capture;
}

}  // namespace warpsweep
