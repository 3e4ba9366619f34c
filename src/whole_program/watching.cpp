#include "whole_program/watching.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/error.h"

namespace warpsweep {
namespace {

std::filesystem::path library_of(const Backend& backend) {
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string name = fmt::format("libwarpsweep_{}.so", backend.name);
  std::filesystem::path installed = own.parent_path() / "lib/warpsweep" / name;
  if (exists(own / name)) return own / name;
  if (exists(installed)) return installed;
  throw NoDeviceError(fmt::format("{} is missing; install warpsweep again", installed.string()));
}

std::optional<Shape> shape_of(const std::vector<std::int64_t>& sizes) {
  if (sizes.empty()) return std::nullopt;
  Shape shape;
  std::ranges::copy(sizes, shape.sizes.begin());
  return shape;
}

}  // namespace

Command watched(Command command, const SavingRule& rule, const std::filesystem::path& folder) {
  auto& variables = command.environment;
  variables[capture::folder_variable] = absolute(folder);
  variables[capture::kernel_variable] = rule.kernel_pattern;
  variables[capture::launch_variable] = fmt::to_string(rule.launch);
  variables[capture::bytes_variable] = fmt::to_string(rule.max_bytes);
  for (const Backend& backend : all_backends()) {
    if (!backend.capture_environment) continue;
    for (const auto& [name, value] : backend.capture_environment(library_of(backend))) {
      const char* const inherited = std::getenv(name.c_str());
      std::string& own = variables.try_emplace(name, inherited ? inherited : "").first->second;
      own = own.empty() ? value : fmt::format("{}:{}", value, own);
    }
  }
  return command;
}

std::optional<Shape> WatchedKernel::work_group() const { return shape_of(launch.work_group); }
std::optional<Shape> WatchedKernel::groups() const { return shape_of(launch.groups()); }

double Watch::total_us() const {
  double sum_us = 0;
  for (const WatchedKernel& kernel : kernels) sum_us += kernel.tally.total_us();
  return sum_us;
}

Watch read_watch(const std::filesystem::path& folder) {
  Watch watch{.problems = capture::read_problems(folder)};
  for (const std::filesystem::path& each : std::filesystem::directory_iterator(folder)) {
    const auto chosen = capture::read_launch(each / capture::chosen_launch_file);
    const auto launch = chosen ? chosen : capture::read_launch(each / capture::first_launch_file);
    if (!launch) continue;
    const capture::Tally tally = capture::read_tally(each / capture::tally_file);
    watch.kernels.push_back({*launch, chosen.has_value(), tally, each});
    if (2 * tally.timed_launches < tally.launches)
      watch.problems.insert("many launches have no time: the program ended abruptly, or runs a profiler of its own");
  }
  std::ranges::sort(watch.kernels, std::greater{}, [](const WatchedKernel& kernel) { return kernel.tally.total_us(); });
  return watch;
}

}  // namespace warpsweep
