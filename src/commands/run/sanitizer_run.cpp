#include "commands/run/sanitizer_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/clock.h"
#include "base/size_limits.h"
#include "base/text.h"
#include "base/tool.h"
#include "commands/run/sanitizer_report.h"
#include "commands/run/schedule.h"
#include "process/device_finder.h"
#include "process/remote_bench.h"
#include "study/resolve/program_builder.h"
#include "sweep/rounds.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

bool can_check_on_a_card(const Backend& backend) {
  try {
    return !backend.sanitizer.tool.empty() && find_tool({backend.sanitizer.tool}, backend.tool_folders) &&
           !DeviceFinder().choose(backend.name, {backend.name}).empty();
  } catch (const NoDeviceError&) {
    return false;
  }
}

const Backend& backend_to_check_on(const std::vector<Study>& studies) {
  std::vector<const Backend*> able;
  for (const Backend& backend : all_backends()) {
    if (std::ranges::all_of(studies, [&](const Study& study) { return study.runs_on(backend.name); }))
      able.push_back(&backend);
  }
  if (able.empty()) throw NoDeviceError("--check needs one back end that runs all the studies; check them one by one");
  const auto chosen = std::ranges::find_if(
      able, [](const Backend* each) { return each->sanitizer.is_simulator || can_check_on_a_card(*each); });
  return chosen == able.end() ? *able.front() : **chosen;
}

// One for each pass. Throws NoDeviceError.
std::vector<Wrapper> wrappers_of(const Backend& backend) {
  if (backend.sanitizer.tool.empty())
    throw NoDeviceError(fmt::format("--check has no sanitizer for {}", backend.title));
  const auto tool = find_tool({backend.sanitizer.tool}, backend.tool_folders);
  if (!tool) throw NoDeviceError(fmt::format("--check on {} needs {}", backend.title, backend.sanitizer.cure));
  std::vector<Wrapper> wrappers = backend.sanitizer.passes;
  for (Wrapper& wrapper : wrappers) wrapper.insert(wrapper.begin(), *tool);
  return wrappers;
}

struct CheckedVariant {
  Row* row = nullptr;
  Job job;
  std::string source;
};

class SanitizerPass {
 public:
  SanitizerPass(const DeviceInfo& device, const RunRequest& request, const Wrapper& wrapper, CompilePool& compiler)
      : device_(device), seed_(request.options.seed), worker_options_(request.compile), compiler_(compiler) {
    worker_options_.wrapper = wrapper;
  }

  // A tool may print its findings only when the process ends, and is slow to start. So the variants run together,
  // and are halved until the guilty stand alone.
  void check(std::span<CheckedVariant> variants) {
    auto [finding, failure] = run_together(variants);
    if (finding) failure.emplace(Status::wrong_result, finding->text);
    if (!failure) return;
    if (variants.size() == 1) return variants.front().row->fail(*failure);
    check(variants.first(variants.size() / 2));
    check(variants.subspan(variants.size() / 2));
  }

  SanitizerOutcome run_together(std::span<CheckedVariant> variants) {
    RemoteBench bench(device_, {.seed = seed_, .has_guards = false}, worker_options_, compiler_,
                      support_programs(device_));
    std::optional<RowFailure> failure;
    std::vector<const Job*> jobs;
    for (const CheckedVariant& each : variants) jobs.push_back(&each.job);
    try {
      bench.run_in_one_worker(jobs);
    } catch (const RowFailure& error) {
      failure = error;
    }
    return {first_finding(bench.finish(), variants.front().source), failure};
  }

 private:
  const DeviceInfo& device_;
  std::uint64_t seed_;
  CompileOptions worker_options_;
  CompilePool& compiler_;
};

using Batch = std::vector<std::pair<const ProblemSpace*, std::int64_t>>;

// The same stretch of each problem's planned variants, so that the problems share a time budget.
Batch batch_of(const std::vector<ProblemSpace>& spaces, std::size_t first, std::size_t count) {
  Batch batch;
  for (const ProblemSpace& space : spaces) {
    for (std::size_t i = first; i < std::min(space.planned, first + count); ++i)
      batch.emplace_back(&space, space.chosen[i]);
  }
  return batch;
}

std::deque<Row> checked_rows(const Batch& batch, const DeviceInfo& device, const RunRequest& request,
                             CompilePool& compiler, Progress& progress) {
  std::deque<Row> rows;
  std::vector<CheckedVariant> variants;
  for (const auto& [space, variant] : batch) prefetch_job(space->resolve(variant, device), device, compiler);
  for (const auto& [space, variant] : batch) {
    Row& row = rows.emplace_back(blank_row(*space, variant, device));
    try {
      const ResolvedVariant resolved = space->resolve(variant, device);
      Job job = make_job(resolved, device, compiler);
      add_compiler_facts(row, job, device);
      variants.push_back({&row, std::move(job), resolved.program.value_or(Program{}).text});
    } catch (const RowFailure& failure) {
      row.fail(failure);
    }
  }
  const std::vector<Wrapper> wrappers = wrappers_of(backend_of(device));
  for (const Wrapper& wrapper : wrappers) {
    if (!variants.empty()) SanitizerPass(device, request, wrapper, compiler).check(variants);
    std::erase_if(variants, [](const CheckedVariant& each) { return each.row->status != Status::ok; });
    progress.advance(static_cast<double>(rows.size()) / static_cast<double>(wrappers.size()), "checking");
  }
  return rows;
}

}  // namespace

void add_sanitizer_options(Study& study) {
  for (Recipe& recipe : study.recipes) {
    for (const std::string& backend : study.backends())
      recipe.code.options[backend].emplace_back(Value(backend_named(backend).sanitizer.compiler_options), "--check");
  }
}

DeviceInfo simulated_device(const Backend& backend, const Deadlines& deadlines) {
  return DeviceFinder(wrappers_of(backend).front(), deadlines).choose(backend.name, {backend.name}).front();
}

SanitizerOutcome run_in_simulator(const ResolvedVariant& variant, const DeviceInfo& simulator,
                                  const RunRequest& request) {
  CompileOptions options = request.compile;
  options.jobs = 1;
  options.wrapper = wrappers_of(backend_of(simulator)).front();
  CompilePool compiler(simulator, options);
  try {
    CheckedVariant checked{.job = make_job(variant, simulator, compiler),
                           .source = variant.program.value_or(Program{}).text};
    return SanitizerPass(simulator, request, options.wrapper, compiler).run_together({&checked, 1});
  } catch (const RowFailure& failure) {
    return {.failure = failure};
  }
}

void prepare_check(RunRequest& request, std::vector<Study>& studies) {
  if (request.devices.empty()) request.devices = {backend_to_check_on(studies).name};
  for (Study& study : studies) {
    if (study.runs_a_program())
      throw InputError(fmt::format("--check is for kernels, and {} runs a whole program", study.name));
    add_sanitizer_options(study);
  }
}

std::vector<DeviceInfo> checking_devices(DeviceFinder& finder, const std::string& wanted, const Study& study,
                                         const Deadlines& deadlines) {
  // A simulator needs no driver, so none is asked where the back end alone is named.
  for (const Backend& backend : all_backends()) {
    if (backend.sanitizer.is_simulator && lowercase(wanted) == backend.name && study.runs_on(backend.name))
      return {simulated_device(backend, deadlines)};
  }
  std::vector<DeviceInfo> devices = choose_devices(finder, wanted, study);
  for (DeviceInfo& device : devices) {
    const Backend& backend = backend_of(device);
    wrappers_of(backend);  // A missing tool shows before any work is done.
    if (backend.sanitizer.is_simulator) device = simulated_device(backend, deadlines);
  }
  return devices;
}

void check_under_sanitizers(const DeviceInfo& device, const std::vector<ProblemSpace>& spaces,
                            const RunRequest& request, ResultFolder& folder, Progress& progress) {
  CompileOptions options = request.compile;
  if (backend_of(device).sanitizer.is_simulator) options.wrapper = wrappers_of(backend_of(device)).front();
  CompilePool compiler(device, options);
  const std::optional<double> budget_s = request.options.time_budget_s;
  const double deadline_s = monotonic_s() + budget_s.value_or(INFINITY);
  const std::size_t count = budget_s ? cohort_size : limits::variants;
  for (std::size_t first = 0; first == 0 || monotonic_s() < deadline_s; first += count) {
    const Batch batch = batch_of(spaces, first, count);
    if (batch.empty()) break;
    for (const Row& row : checked_rows(batch, device, request, compiler, progress)) folder.record({&row});
  }
  for (const ProblemSpace& space : spaces) folder.finish(contest_key(device.id, space.study->name, space.problem()));
}

}  // namespace warpsweep
