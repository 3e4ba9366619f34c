#include "whole_program/watching.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "backends/table.h"
#include "base/error.h"
#include "base/units.h"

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

double sum_us(const auto& items) {
  double sum = 0;
  for (const auto& item : items) sum += item.total_us();
  return sum;
}

std::optional<KernelProfile> read_kernel(const std::filesystem::path& folder) {
  const auto first = capture::read_launch(folder / capture::first_launch_file);
  if (!first) return std::nullopt;
  const auto tally = capture::read_tally(folder / capture::tally_file);
  KernelProfile kernel{
      .id = folder.filename(), .first = *first, .launches = tally->launches, .is_in_trial = tally->is_in_trial};
  std::ranges::copy_if(std::span(tally->classes).first(std::min(tally->class_count, tally->classes.size())),
                       std::back_inserter(kernel.classes), [](const LaunchClass& each) { return each.launches > 0; });
  std::ranges::stable_sort(kernel.classes, std::greater{}, &LaunchClass::total_us);
  if (tally->rest.launches > 0) kernel.rest = tally->rest;
  if (tally->gate == capture::Gate::surely) {
    kernel.first.refusal = fmt::format("by all signs it only waits for the host, so its {} are not counted",
                                       format_time(kernel.total_us()));
    for (LaunchClass& each : kernel.classes) each.time_ns = 0;
  }
  return kernel.classes.empty() ? std::nullopt : std::optional(kernel);
}

}  // namespace

Command watched(Command command, const capture::Orders& orders, const std::filesystem::path& folder) {
  reported_as<OutputError>([&] { capture::write_orders(folder, orders); });
  command.environment[capture::folder_variable] = absolute(folder);
  for (const Backend& backend : all_backends()) {
    if (!backend.capture_environment) continue;
    for (const auto& [name, value, is_list] : backend.capture_environment(library_of(backend))) {
      if (is_list)
        command.prepend_to(name, value);
      else
        command.environment[name] = value;
    }
  }
  return command;
}

std::optional<Shape> shape_of(const std::optional<capture::Sizes>& sizes) {
  return sizes ? std::optional(Shape{*sizes}) : std::nullopt;
}

double KernelProfile::total_us() const { return sum_us(classes) + (rest ? rest->total_us() : 0); }

const LaunchClass* KernelProfile::find(const capture::Geometry& geometry) const {
  const auto found = std::ranges::find(classes, geometry, &LaunchClass::geometry);
  return found == classes.end() ? nullptr : &*found;
}

double ProgramProfile::total_us() const { return sum_us(kernels); }

const KernelProfile* ProgramProfile::find(const std::string& id) const {
  const auto found = std::ranges::find(kernels, id, &KernelProfile::id);
  return found == kernels.end() ? nullptr : &*found;
}

ProgramProfile read_profile(const std::filesystem::path& folder) {
  ProgramProfile profile{.problems = capture::read_problems(folder)};
  if (const int cause = capture::read_run_tally(folder).write_error; cause != 0)
    profile.write_failure = fmt::format("the program's launches could not be recorded in {}: {}",
                                        folder.parent_path().string(), std::generic_category().message(cause));
  std::error_code failure;
  for (const std::filesystem::path& each : std::filesystem::directory_iterator(folder, failure)) {
    const auto kernel = read_kernel(each);
    if (!kernel) continue;
    profile.kernels.push_back(*kernel);
    std::uint64_t timed = kernel->rest ? kernel->rest->timed_launches : 0;
    for (const LaunchClass& one : kernel->classes) timed += one.timed_launches;
    if (2 * timed < kernel->launches)
      profile.problems.insert("many launches have no time: the program ended abruptly, or runs a profiler of its own");
  }
  if (failure) profile.problems.insert("the program removed the folder in which its launches were recorded");
  std::ranges::sort(profile.kernels, std::greater{}, &KernelProfile::total_us);
  return profile;
}

}  // namespace warpsweep
