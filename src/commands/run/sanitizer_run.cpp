#include "commands/run/sanitizer_run.h"

#include <algorithm>
#include <span>

#include "commands/run/sanitizer_report.h"
#include "process/tool.h"
#include "sweep/device_finder.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

bool has_cuda_card() {
  try {
    return !DeviceFinder().choose("cuda", std::vector{Backend::cuda}).empty();
  } catch (const NoDeviceError&) {
    return false;
  }
}

std::vector<Wrapper> sanitizers_for(const DeviceInfo& device, const SweepOptions& options) {
  if (device.backend == Backend::opencl) return {options.compile.wrapper};
  std::vector<Wrapper> wrappers;
  for (const char* tool : {"memcheck", "racecheck", "synccheck"}) {
    wrappers.push_back({find_tool({"compute-sanitizer"}).value_or(""), "--tool", tool, "--show-backtrace", "device",
                        "--report-api-errors", "no", "--print-limit", "4"});
  }
  return wrappers;
}

struct CheckedVariant {
  Row* row = nullptr;
  Job job;
  std::string source;
};

class Sanitizer {
 public:
  Sanitizer(const DeviceInfo& device, const SweepOptions& options, const Wrapper& wrapper, CompilePool& compiler)
      : device_(device), seed_(options.seed), worker_options_(options.compile), compiler_(compiler) {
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
    RemoteBench bench(device_, {.seed = seed_, .has_guards = false}, worker_options_, compiler_, nullptr);
    std::optional<RowFailure> failure;
    try {
      for (const CheckedVariant& each : variants) bench.ask_about(each.job, protocol::RunUnchecked{each.job.id});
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
  const auto all_run_on = [&](Backend backend) {
    return std::ranges::all_of(studies, [&](const Study& study) { return study.runs_on(backend); });
  };
  const std::string wanted = request.devices.empty() ? "" : request.devices.front();
  const bool has_sanitizer = find_tool({"compute-sanitizer"}).has_value();
  if (wanted.starts_with("cuda") || !all_run_on(Backend::opencl) ||
      (wanted.empty() && has_sanitizer && all_run_on(Backend::cuda) && has_cuda_card())) {
    if (!has_sanitizer)
      throw NoDeviceError("--check on CUDA needs compute-sanitizer, from the CUDA Toolkit, on the PATH");
    request.devices = {wanted.starts_with("cuda") ? wanted : "cuda"};
    for (Study& study : studies) study.code.options[Backend::cuda].emplace_back(Value("-lineinfo"), "--check");
    return;
  }
  const auto oclgrind = find_tool({"oclgrind"});
  if (!oclgrind)
    throw NoDeviceError("--check on OpenCL needs Oclgrind; on Debian and Ubuntu, install the package oclgrind");
  request.devices = {"opencl"};
  // Oclgrind cannot run some of the instructions that the optimizer makes.
  for (Study& study : studies)
    study.code.options[Backend::opencl].emplace_back(Value("-cl-opt-disable -DWS_SIMULATED"), "--check");
  request.options.compile.wrapper = {*oclgrind,          "--data-races", "--max-errors",      "4",
                                     "--local-mem-size", "65536",        "--global-mem-size", "1073741824"};
}

void check_under_sanitizers(const DeviceInfo& device, const std::vector<ProblemSpace>& spaces,
                            const SweepOptions& options, ResultFolder& folder, Progress& progress) {
  CompilePool compiler(device, options.compile);
  std::deque<Row> rows;
  std::vector<CheckedVariant> variants;
  for (const ProblemSpace& space : spaces) {
    for (const std::int64_t variant : space.chosen) prefetch_job(space.resolve(variant, device), device, compiler);
    for (const std::int64_t variant : space.chosen) {
      Row& row = rows.emplace_back(blank_row(space, variant, device));
      try {
        const ResolvedVariant resolved = space.resolve(variant, device);
        Job job = make_job(resolved, device, compiler);
        for (const Launch* launch : job.plan.launches())
          add_resources(row, job.program->kernel(launch->kernel), *launch, device);
        variants.push_back({&row, std::move(job), resolved.program.value_or(Program{}).text});
      } catch (const RowFailure& failure) {
        row.fail(failure.status, failure.what());
      }
    }
  }
  const std::vector<Wrapper> wrappers = sanitizers_for(device, options);
  for (const Wrapper& wrapper : wrappers) {
    if (!variants.empty()) Sanitizer(device, options, wrapper, compiler).check(variants);
    std::erase_if(variants, [](const CheckedVariant& each) { return each.row->status != Status::ok; });
    progress.advance(static_cast<double>(rows.size()) / static_cast<double>(wrappers.size()), "checking");
  }
  for (const Row& row : rows) folder.record({&row});
  for (const ProblemSpace& space : spaces) folder.finish(contest_key(device.id, space.study->name, space.problem()));
}

}  // namespace warpsweep
