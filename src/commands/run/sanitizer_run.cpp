#include "commands/run/sanitizer_run.h"

#include <fmt/format.h>
#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/tool.h"
#include "commands/run/sanitizer_report.h"
#include "process/device_finder.h"
#include "process/remote_bench.h"
#include "study/resolve/program_builder.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

bool can_check_on_a_card(const Backend& backend) {
  try {
    return find_tool({backend.sanitizer.tool}, backend.tool_folders) &&
           !DeviceFinder().choose(backend.name, {backend.name}).empty();
  } catch (const NoDeviceError&) {
    return false;
  }
}

const Backend& backend_to_check_on(const std::string& wanted_device, const std::vector<Study>& studies) {
  std::vector<const Backend*> able;
  for (const Backend& backend : all_backends()) {
    if (lowercase(wanted_device).starts_with(backend.name)) return backend;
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
    const auto failure = run_together(variants);
    if (!failure) return;
    if (variants.size() == 1) return variants.front().row->fail(failure->status, failure->what());
    check(variants.first(variants.size() / 2));
    check(variants.subspan(variants.size() / 2));
  }

 private:
  std::optional<RowFailure> run_together(std::span<CheckedVariant> variants) {
    RemoteBench bench(device_, {.seed = seed_, .has_guards = false}, worker_options_, compiler_,
                      support_program(device_));
    std::optional<RowFailure> failure;
    try {
      for (const CheckedVariant& each : variants) bench.run_unchecked(each.job);
    } catch (const RowFailure& error) {
      failure = error;
    }
    const auto finding = first_finding(bench.finish(), variants.front().source);
    return finding ? RowFailure(Status::wrong_result, *finding) : failure;
  }

  const DeviceInfo& device_;
  std::uint64_t seed_;
  CompileOptions worker_options_;
  CompilePool& compiler_;
};

}  // namespace

void prepare_check(RunRequest& request, std::vector<Study>& studies) {
  const std::string wanted = request.devices.empty() ? "" : request.devices.front();
  const Backend& backend = backend_to_check_on(wanted, studies);
  const std::vector<Wrapper> wrappers = wrappers_of(backend);
  const bool is_simulated = backend.sanitizer.is_simulator;
  if (is_simulated) request.compile.wrapper = wrappers.front();
  if (is_simulated || !lowercase(wanted).starts_with(backend.name)) request.devices = {backend.name};
  for (Study& study : studies)
    study.code.options[backend.name].emplace_back(Value(backend.sanitizer.compiler_options), "--check");
}

void check_under_sanitizers(const DeviceInfo& device, const std::vector<ProblemSpace>& spaces,
                            const RunRequest& request, ResultFolder& folder, Progress& progress) {
  CompilePool compiler(device, request.compile);
  std::deque<Row> rows;
  std::vector<CheckedVariant> variants;
  for (const ProblemSpace& space : spaces) {
    for (const std::int64_t variant : space.chosen) prefetch_job(space.resolve(variant, device), device, compiler);
    for (const std::int64_t variant : space.chosen) {
      Row& row = rows.emplace_back(blank_row(space, variant, device));
      try {
        const ResolvedVariant resolved = space.resolve(variant, device);
        Job job = make_job(resolved, device, compiler);
        add_compiler_facts(row, job, device);
        variants.push_back({&row, std::move(job), resolved.program.value_or(Program{}).text});
      } catch (const RowFailure& failure) {
        row.fail(failure.status, failure.what());
      }
    }
  }
  const std::vector<Wrapper> wrappers = wrappers_of(backend_of(device));
  for (const Wrapper& wrapper : wrappers) {
    if (!variants.empty()) SanitizerPass(device, request, wrapper, compiler).check(variants);
    std::erase_if(variants, [](const CheckedVariant& each) { return each.row->status != Status::ok; });
    progress.advance(static_cast<double>(rows.size()) / static_cast<double>(wrappers.size()), "checking");
  }
  for (const Row& row : rows) folder.record({&row});
  for (const ProblemSpace& space : spaces) folder.finish(contest_key(device.id, space.study->name, space.problem()));
}

}  // namespace warpsweep
