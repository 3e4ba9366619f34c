#include "commands/tune/capture.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/error.h"
#include "base/text.h"
#include "commands/inspect/subject.h"
#include "commands/tune/in_parallel.h"
#include "process/compile_pool.h"
#include "study/catalogue.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

CaptureRequest checked(CaptureRequest request) {
  kernel_pattern(request.rule.kernel_pattern);
  return request;
}

// So that a file stays private when it is moved out.
void make_private(const fs::path& folder) {
  permissions(folder, fs::perms::owner_all);
  for (const fs::path& path : fs::directory_iterator(folder))
    permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove);
}

// Those of the bands that matter, or else the one that is nearest to them.
std::vector<capture::Entry> entries_for(const Choice& choice, const Holdings& holdings) {
  std::vector<capture::Entry> entries;
  for (const Band& band : choice.bands) {
    if (const capture::Entry* entry = holdings.find(choice.kernel->id, band.band)) entries.push_back(*entry);
  }
  if (!entries.empty()) return entries;
  std::ranges::copy_if(holdings.entries, std::back_inserter(entries),
                       [&](const capture::Entry& entry) { return entry.kernel == choice.kernel->id; });
  if (entries.empty()) return {};
  return {*capture::nearest_part(entries, choice.bands.front().costliest.geometry)};
}

// A launch's record has 0 for what the driver does not tell.
template <class Number>
std::optional<Number> if_told(Number recorded) {
  return recorded > 0 ? std::optional(recorded) : std::nullopt;
}

// Only the compiler knows the registers, and what a typedef stands for.
void ask_compiler(CapturedKernel& kernel, const DeviceInfo& device, CompilePool& compiler) {
  for (SavedLaunch& saved : kernel.saved) {
    const Subject subject = first_subject_of({saved.config.path()}, device);
    const CompiledKernel compiled = compiler.get(subject.program)->kernel(subject.kernel);
    saved.config.take_types(compiled);
    saved.config.write(saved.freedom, {});
    const auto shape = shape_of(saved.launch().geometry.work_group);
    if (&saved != &kernel.saved.front()) continue;
    kernel.registers = compiled.registers;
    Row row;
    if (shape)
      add_resources(row, compiled, {.work_group = *shape, .shared_bytes = subject.dynamic_shared_bytes}, device);
    kernel.occupancy = row.resources.occupancy;
  }
}

void ask_compilers(std::vector<CapturedKernel>& kernels, DeviceFinder& finder) {
  std::map<std::string, CompilePool> compilers;
  std::vector<std::pair<CapturedKernel*, DeviceInfo>> asking;
  for (CapturedKernel& kernel : kernels) {
    if (kernel.saved.empty() || kernel.registers) continue;
    try {
      const CapturedConfig& config = kernel.saved.front().config;
      const DeviceInfo device = device_like(config.launch(), finder);
      if (!device.is_gpu && !config.has_typedefs()) continue;
      CompilePool& compiler = compilers.try_emplace(device.id, device, CompileOptions{}).first->second;
      compiler.prefetch(first_subject_of({config.path()}, device).program);
      asking.emplace_back(&kernel, device);
    } catch (const std::exception&) {
      continue;  // The data is still worth keeping, and a replay shows the failure.
    }
  }
  for (const auto& [kernel, device] : asking) {
    try {
      ask_compiler(*kernel, device, compilers.at(device.id));
    } catch (const std::exception&) {
      continue;
    }
  }
}

}  // namespace

capture::Pattern kernel_pattern(const std::string& text) {
  try {
    return capture::Pattern(text);
  } catch (const std::invalid_argument& error) {
    throw LocatedError("--kernel", error.what());
  }
}

std::size_t SavedLaunch::affordable_trials() const {
  constexpr double most_sweep_us = 4e6;
  constexpr double runs_of_each = 6;
  return static_cast<std::size_t>(most_sweep_us / (runs_of_each * std::max(time_us, 1.0)));
}

Capturer::Capturer(CaptureRequest request, bool may_repeat, triton::Search search)
    : request_(checked(std::move(request))),
      out_(request_.out),
      store_(out_.work() / "store"),
      runs_(request_.program, out_.work(), may_repeat, search) {
  reported_as<OutputError>([&] { create_directory(store_.folder()); });
}

const EndedRun& Capturer::survey() {
  survey_ = runs_.first({capture::Task::survey, request_.rule, store_.folder()});
  if (survey_.profile.write_failure) throw OutputError(*survey_.profile.write_failure);
  return survey_;
}

Holdings Capturer::holdings() const {
  Holdings holdings{store_.entries()};
  for (const KernelProfile& kernel : survey_.profile.kernels) {
    const auto refusal = store_.refusal_of(kernel.id);
    const bool is_refused = !kernel.first.refusal.empty() || (refusal && !refusal->may_pass);
    if (is_refused && !holdings.has_any_of(kernel.id)) holdings.refused_for_good.insert(kernel.id);
  }
  return holdings;
}

std::optional<capture::Orders> Capturer::orders_to_save() const {
  if (request_.rule.launch) return std::nullopt;
  const Holdings held = holdings();
  auto orders =
      warpsweep::orders_to_save(choose(survey_.profile, request_.rule, held), survey_.profile.total_us(), held);
  if (orders) std::tie(orders->rule, orders->store) = std::tuple(request_.rule, store_.folder());
  return orders;
}

std::string Capturer::why_unsaved(const KernelProfile& kernel, bool is_chosen) const {
  if (!kernel.first.refusal.empty()) return kernel.first.refusal;
  if (const auto& launch = request_.rule.launch; launch && *launch > kernel.launches)
    return fmt::format("it has no launch {}", *launch);
  const auto refusal = store_.refusal_of(kernel.id);
  if (refusal && (is_chosen || !refusal->may_pass)) return refusal->why;
  if (!is_chosen) return "only the costliest kernels are kept; choose it with --kernel";
  return "costlier kernels took its room in --max-bytes, or the program ended while it was being saved";
}

SavedLaunch Capturer::publish(const capture::Entry& entry, const CapturedKernel& kernel, const fs::path& folder) const {
  const auto launch = store_.launch_of(entry);
  if (!launch) throw InputError("the program removed what was saved of it");
  create_directory(folder);
  try {
    KernelCode code = take_code(store_, kernel.profile.id, *launch, folder);
    // Triton compiles the shape in, whatever the code seems to allow.
    const Freedom freedom = kernel.triton ? Freedom{.tie = Tie::compiled_in,
                                                    .shapes = {launch->geometry.work_group.value_or(capture::Sizes{})}}
                                          : freedom_of(*launch, code.traits, kernel.profile, request_.shapes,
                                                       backend_named(launch->backend).wants_whole_groups);
    SavedLaunch saved{{store_, *launch, std::move(code), folder}, entry.band, entry.time_us, freedom};
    make_private(folder);
    saved.config.write(freedom, {});
    load_studies({saved.config.path()});  // So that what cannot be read is reported now.
    return saved;
  } catch (const std::exception&) {
    remove_all(folder);
    fs::remove(folder.string() + ".json");
    throw;
  }
}

std::vector<CapturedKernel> Capturer::make_configs(DeviceFinder& finder) {
  const Holdings held = holdings();
  const std::vector<Choice> choices = choose(survey_.profile, request_.rule, held);
  const capture::Pattern pattern(request_.rule.kernel_pattern);
  const fs::path& home = out_.home();
  std::vector<CapturedKernel> kernels;
  std::vector<std::vector<std::pair<capture::Entry, std::string>>> named_entries;
  for (const KernelProfile& profile : survey_.profile.kernels) {
    const auto choice = std::ranges::find(choices, &profile, &Choice::kernel);
    CapturedKernel& kernel = kernels.emplace_back(CapturedKernel{profile, out_.claim(profile.first.name)});
    kernel.is_wanted = pattern.matches(profile.first);
    kernel.refusal = kernel.is_wanted ? why_unsaved(profile, choice != choices.end()) : "--kernel leaves it out";
    kernel.registers = if_told(profile.first.registers);
    kernel.occupancy = if_told(profile.first.occupancy);
    auto& entries = named_entries.emplace_back();
    for (const capture::Entry& entry :
         choice == choices.end() ? std::vector<capture::Entry>() : entries_for(*choice, held))
      entries.emplace_back(
          entry, entries.empty() ? kernel.name : out_.claim(fmt::format("{}-size{}", kernel.name, entries.size() + 1)));
  }
  in_parallel(kernels.size(), [&](std::size_t i) {
    CapturedKernel& kernel = kernels[i];
    kernel.triton = triton::read_kernel(triton::hook_folder(out_.work()), kernel.profile.id);
    for (const auto& [entry, name] : named_entries[i]) {
      try {
        kernel.saved.push_back(publish(entry, kernel, home / name));
      } catch (const std::exception& error) {
        kernel.refusal = error.what();
      }
    }
    if (kernel.saved.empty()) return;
    kernel.refusal.reset();
    kernel.occupancy = if_told(kernel.saved.front().launch().occupancy);
    for (const LaunchClass& each : kernel.profile.classes)
      capture::nearest_part(kernel.saved, each.geometry)->classes.push_back(each);
  });
  ask_compilers(kernels, finder);
  return kernels;
}

DeviceInfo device_like(const capture::RecordedLaunch& launch, DeviceFinder& finder) {
  for (const DeviceInfo& device : finder.devices_of(launch.backend)) {
    if (device.name == trimmed(launch.device)) return device;
  }
  return finder.choose("", {launch.backend}).front();
}

}  // namespace warpsweep
