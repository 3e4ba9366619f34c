#include "whole_program/program_bench.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "whole_program/execution.h"
#include "whole_program/output_match.h"
#include "whole_program/watching.h"

namespace warpsweep {
namespace {

Observation observed(const Watch& watch, const DeviceInfo& device) {
  Observation seen{.notes = {watch.problems.begin(), watch.problems.end()}};
  if (watch.total_us() == 0) {
    seen.notes.emplace_back("no kernel was seen to run, so this is the wall time of the whole program");
    return seen;
  }
  const WatchedKernel& costliest = watch.kernels.front();
  seen.work_group = costliest.work_group();
  seen.groups = costliest.groups();
  if (costliest.launch.registers > 0) seen.registers = costliest.launch.registers;
  if (costliest.launch.occupancy > 0) seen.occupancy = costliest.launch.occupancy;
  if (watch.kernels.size() > 1) {
    seen.notes.push_back(fmt::format("the time is that of {} kernels, and the shape that of the costliest, {}",
                                     watch.kernels.size(), costliest.launch.name));
  }
  if (const std::string used = trimmed(costliest.launch.device); !used.empty() && used != device.name)
    seen.notes.push_back(fmt::format("its kernels ran on {}, not on {}", used, device.name));
  return seen;
}

std::string read_output(const std::filesystem::path& file, const std::string& stamp_before) {
  if (change_stamp(file) == stamp_before)
    throw RowFailure(Status::fault, fmt::format("the program did not write {}", file.filename().string()));
  try {
    return read_file(file, UINT64_MAX);
  } catch (const InputError& error) {
    throw RowFailure(Status::fault, error.what());
  }
}

}  // namespace

ProgramBench::Outcome ProgramBench::run(const Job& job) {
  const ProgramRun run = job.run.value_or(ProgramRun{});
  const std::string& folder = job.program->binary;
  const std::filesystem::path file = std::filesystem::path(run.command.folder) / in_folder(run.output_file, folder);
  const std::string stamp_before = change_stamp(file);
  const ScratchFolder recording;
  Execution done =
      execute(watched(in_folder(run.command, folder), {.launch = 0}, recording.path()), Status::fault, timeout_s_);
  const Watch watch = read_watch(recording.path());
  observation_ = observed(watch, device_);
  return {run.output_file.empty() ? std::move(done.output) : read_output(file, stamp_before),
          watch.total_us() > 0 ? Sample{watch.total_us(), 1, Timing::kernels} : Sample{done.wall_us, 1, Timing::wall}};
}

std::string ProgramBench::compared_output(const Job& job) {
  return without_lines(run(job).output, job.run.value_or(ProgramRun{}).ignored_lines);
}

void ProgramBench::keep(const Job& job) {
  if (!outputs_.contains(job.id)) outputs_.emplace(job.id, compared_output(job));
}

Agreement ProgramBench::check(const Job& job, const std::vector<PlanId>& against) {
  std::string output = compared_output(job);
  Agreement agreement{.doubt = doubt_about_output(output)};
  for (const PlanId other : against) {
    const auto difference = first_difference(output, outputs_.at(other), job.plan.tolerance);
    if (!difference) return {.match = other, .doubt = agreement.doubt};
    if (agreement.mismatch.empty()) agreement.mismatch = *difference;
  }
  outputs_[job.id] = std::move(output);
  return agreement;
}

void ProgramBench::save(const Job& job, const std::filesystem::path& folder) {
  write_atomically(folder / "output", run(job).output);
}

std::vector<Bench::SampleResult> ProgramBench::sample(const std::vector<SampleOrder>& orders, Cache /*cache*/) {
  builder_.wait_until_idle();
  std::vector<SampleResult> results;
  for (const SampleOrder& order : orders) {
    try {
      results.emplace_back(run(*order.job).sample);
    } catch (const RowFailure& failure) {
      results.emplace_back(failure);
    }
  }
  return results;
}

}  // namespace warpsweep
