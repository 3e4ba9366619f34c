#include "whole_program/program_bench.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include "base/error.h"
#include "base/invariant.h"
#include "base/text.h"
#include "whole_program/execution.h"
#include "whole_program/output_match.h"
#include "whole_program/variant_folder.h"
#include "whole_program/watching.h"

namespace warpsweep {
namespace {

Observation observed(const ProgramProfile& profile, const DeviceInfo& device) {
  Observation seen{.notes = {profile.problems.begin(), profile.problems.end()}};
  if (profile.total_us() == 0) {
    seen.notes.emplace_back("no kernel was seen to run, so this is the wall time of the whole program");
    return seen;
  }
  const KernelProfile& costliest = profile.kernels.front();
  seen.work_group = shape_of(costliest.classes.front().geometry.work_group);
  seen.groups = shape_of(costliest.classes.front().geometry.groups());
  if (costliest.first.registers > 0) seen.registers = costliest.first.registers;
  if (costliest.first.occupancy > 0) seen.occupancy = costliest.first.occupancy;
  if (profile.kernels.size() > 1) {
    seen.notes.push_back(fmt::format("the time is that of {} kernels, and the shape that of the costliest, {}",
                                     profile.kernels.size(), costliest.first.name));
  }
  if (const std::string used = trimmed(costliest.first.device); !used.empty() && used != device.name)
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

const ProgramRun& run_of(const Job& job) { return present(job.run, "this bench gets only whole programs"); }

// The final round makes new jobs of the same variants.
std::string variant_key_of(const Job& job) {
  const Command& command = run_of(job).command;
  return fmt::format("{:?} {} {} {:?}", job.program->binary, command.words, command.environment, command.folder);
}

}  // namespace

ProgramBench::Outcome ProgramBench::run(const Job& job) {
  const ProgramRun& run = run_of(job);
  const std::string folder = enter_variant_folder(job.program->binary, run);
  const std::filesystem::path file = std::filesystem::path(run.command.folder) / in_folder(run.output_file, folder);
  const std::string stamp_before = change_stamp(file);
  const ScratchFolder recording;
  Execution done = execute(watched(in_folder(run.command, folder), {}, recording.path()), Status::fault, timeout_s_);
  const ProgramProfile profile = read_profile(recording.path());
  if (profile.write_failure) throw OutputError(*profile.write_failure);
  observation_ = observed(profile, device_);
  return {
      run.output_file.empty() ? std::move(done.output) : read_output(file, stamp_before),
      profile.total_us() > 0 ? Sample{profile.total_us(), 1, Timing::kernels} : Sample{done.wall_us, 1, Timing::wall}};
}

std::string ProgramBench::compared_output(const Job& job) {
  return without_lines(run(job).output, run_of(job).ignored_lines);
}

void ProgramBench::keep(const Job& job) {
  if (!outputs_.contains(job.id)) outputs_[job.id] = std::make_shared<const std::string>(compared_output(job));
}

Agreement ProgramBench::check(const Job& job, const std::vector<PlanId>& against) {
  const auto output = std::make_shared<const std::string>(compared_output(job));
  Agreement agreement{.doubt = doubt_about_output(*output)};
  for (const PlanId other : against) {
    const auto [judgement, text] = compare_printed(*output, *outputs_.at(other), job.plan.tolerance);
    if (judgement.ruling == Ruling::wrong) {
      if (agreement.mismatch.empty()) agreement.mismatch = text;
      continue;
    }
    due_[variant_key_of(job)] = judgement.ruling == Ruling::right ? outputs_.at(other) : output;
    return {.match = other,
            .doubt = judgement.ruling == Ruling::right ? agreement.doubt : Doubt{judgement.cause, text}};
  }
  due_[variant_key_of(job)] = outputs_[job.id] = output;
  return agreement;
}

Sample ProgramBench::checked_sample(const Job& job) {
  auto [output, sample] = run(job);
  const auto due = due_.find(variant_key_of(job));
  if (due == due_.end()) return sample;
  const auto [judgement, text] =
      compare_printed(without_lines(output, run_of(job).ignored_lines), *due->second, job.plan.tolerance);
  const std::string message = "the result varies between runs: " + text;
  if (judgement.ruling == Ruling::wrong) throw RowFailure(Status::wrong_result, message);
  if (judgement.ruling == Ruling::cannot_tell) sample.doubt = {judgement.cause, message};
  return sample;
}

void ProgramBench::save(const Job& job, const std::filesystem::path& folder) {
  write_atomically(folder / "output", run(job).output);
}

std::vector<Bench::SampleResult> ProgramBench::sample(const std::vector<SampleOrder>& orders, Cache /*cache*/) {
  builder_.wait_until_idle();
  std::vector<SampleResult> results;
  for (const SampleOrder& order : orders) {
    try {
      results.emplace_back(checked_sample(*order.job));
    } catch (const RowFailure& failure) {
      results.emplace_back(failure);
    }
  }
  return results;
}

}  // namespace warpsweep
