#include "commands/tune/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "commands/tune/captured_config.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

void check_pattern(const std::string& text) {
  try {
    capture::matches(text, "");
  } catch (const std::invalid_argument& error) {
    throw LocatedError("--kernel", error.what());
  }
}

void make_private_folder(const fs::path& path) {
  std::error_code failure;
  create_directories(path, failure);
  if (!failure && !is_empty(path, failure) && !failure)
    throw InputError(fmt::format("{} is not empty; name another folder", path.string()));
  if (!failure) permissions(path, fs::perms::owner_all, failure);
  if (failure) throw OutputError(fmt::format("cannot make the folder {}: {}", path.string(), failure.message()));
}

// So that a file stays private when it is moved out.
void make_contents_private(const fs::path& folder) {
  for (const fs::path& path : fs::recursive_directory_iterator(folder))
    permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove);
}

std::optional<CapturedKernel> read_kernel(const fs::path& folder, const CaptureRequest& request) {
  const auto chosen = capture::read_launch(folder / capture::chosen_launch_file);
  const auto launch = chosen ? chosen : capture::read_launch(folder / capture::first_launch_file);
  if (!launch) return std::nullopt;
  const capture::Tally tally = capture::read_tally(folder / capture::tally_file);
  // Launches that were still running when the program ended count as average ones.
  const double mean_us =
      static_cast<double>(tally.time_ns) / 1000 / static_cast<double>(std::max<std::uint64_t>(tally.timed_launches, 1));
  CapturedKernel kernel{.name = launch->kernel,
                        .launches = tally.launches,
                        .total_us = mean_us * static_cast<double>(tally.launches),
                        .launch = *launch,
                        .recording = folder,
                        .message = launch->refusal};
  if (chosen) return kernel;
  kernel.message = "the program ended while it was being saved, or the disk is full";
  if (!capture::matches(request.kernel_pattern, launch->kernel)) {
    kernel.message = "--kernel leaves it out";
  } else if (std::cmp_less(tally.launches, request.launch)) {
    kernel.message = fmt::format("it has no launch {}", request.launch);
  }
  return kernel;
}

void keep(CapturedKernel& kernel, const fs::path& folder, DeviceFinder& finder) {
  try {
    rename(kernel.recording, folder);
    for (const char* file : {capture::tally_file, capture::first_launch_file, capture::chosen_launch_file})
      remove(folder / file);
    kernel.config = write_captured_config(kernel.launch, folder, finder);
  } catch (const std::runtime_error& error) {
    kernel.message = error.what();
    remove_all(folder);
    fs::remove(folder.string() + ".json");
  }
}

}  // namespace

std::optional<Shape> CapturedKernel::work_group() const {
  if (launch.work_group.empty()) return std::nullopt;
  Shape shape;
  std::ranges::copy(launch.work_group, shape.sizes.begin());
  return shape;
}

std::optional<Shape> CapturedKernel::groups() const {
  auto shape = work_group();
  for (std::size_t axis = 0; shape && axis < launch.global_size.size(); ++axis)
    shape->sizes.at(axis) = ceil_div(launch.global_size[axis], std::max<std::int64_t>((*shape)[axis], 1));
  return shape;
}

double Capture::total_us() const {
  double sum_us = 0;
  for (const CapturedKernel& kernel : kernels) sum_us += kernel.total_us;
  return sum_us;
}

Capture capture_program(const CaptureRequest& request) {
  constexpr std::size_t most_kept = 10;
  check_pattern(request.kernel_pattern);
  make_private_folder(request.out);
  const fs::path recordings = request.out / "recording.part";
  make_private_folder(recordings);
  Capture capture;
  try {
    capture.end = run_watched(request, recordings);
  } catch (const std::runtime_error&) {
    remove(recordings);
    throw;
  }
  for (const fs::path& folder : fs::directory_iterator(recordings)) {
    if (auto kernel = read_kernel(folder, request)) capture.kernels.push_back(std::move(*kernel));
  }
  std::ranges::sort(capture.kernels, std::greater{}, &CapturedKernel::total_us);

  DeviceFinder finder;
  std::set<std::string> names{"results"};
  std::size_t kept = 0;
  for (CapturedKernel& kernel : capture.kernels) {
    for (int number = 2; !names.insert(kernel.name).second; ++number)
      kernel.name = fmt::format("{}-{}", kernel.launch.kernel, number);
    if (kernel.message.empty() && request.kernel_pattern.empty() && ++kept > most_kept)
      kernel.message = fmt::format("only the {} costliest are kept; choose it with --kernel", most_kept);
    if (kernel.message.empty()) keep(kernel, request.out / kernel.name, finder);
  }
  remove_all(recordings);
  make_contents_private(request.out);
  return capture;
}

}  // namespace warpsweep
