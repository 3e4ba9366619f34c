#include "explain/ceilings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/enum_names.h"
#include "base/files.h"
#include "base/version.h"
#include "results/formats.h"
#include "results/result_folder.h"
#include "study/catalogue.h"
#include "sweep/contest.h"

namespace warpsweep {
namespace {

std::optional<std::vector<Row>> read_kept_rows(const std::filesystem::path& path) {
  try {
    return load_results(path).rows;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Ceilings::Entry& Ceilings::entry(const std::string& name) {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  Study study = std::move(load_studies({"probe/" + name}).front());
  const DeviceInfo& device = session_.device;
  if (!study.runs_on(device.backend))
    return entries_.emplace(name, Entry{std::move(study), {}, std::vector<Row>()}).first->second;
  const std::string identity =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", build_id(), device.name, device.uuid, device.units, device.driver,
                  device.compiler, study.config_json, study.first().code.sources.at(device.backend).digest);
  const std::filesystem::path path =
      cache_folder() / "ceilings" /
      fmt::format("{}-{}{}.json", name, digest(identity), session_.options.reads_kernel_stamps ? "-stamped" : "");
  return entries_.emplace(name, Entry{std::move(study), path, read_kept_rows(path)}).first->second;
}

std::vector<ProblemSpace> Ceilings::spaces(const Entry& entry) const {
  return problem_spaces_of(entry.study, session_.device, {});
}

void Ceilings::prefetch(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (entry(name).rows) continue;
    for (const ProblemSpace& space : spaces(entry(name)))
      prefetch_job(space.resolve(0, session_.device), session_.device, session_.compiler);
  }
}

const std::vector<Row>& Ceilings::rows(const std::string& name) {
  const auto& kept = entry(name).rows;
  return kept ? *kept : measure(name);
}

const std::vector<Row>& Ceilings::measure(const std::string& name) {
  Entry& probe = entry(name);
  Results results{.tool_version = version, .complete = true, .devices = {session_.device}};
  // Its rows are no rivals, so they need no final.
  SweepOptions options = session_.options;
  options.final_s = 0;
  options.strategy = Strategy::random;
  options.measures_energy = false;
  options.objective = Objective::time;
  Session quick{session_.device,  options, session_.compiler,     session_.bench,
                session_.kernels, {},      session_.top_clock_mhz};
  for (const ProblemSpace& space : spaces(probe)) {
    std::ranges::move(Contest(quick, space, {}).run(), std::back_inserter(results.rows));
    session_.bench.forget_data();
  }
  session_.top_clock_mhz = quick.top_clock_mhz;
  for (const Row& row : results.rows) {
    if (row.status > Status::skipped)
      failure_ = fmt::format("{} failed, so some bounds may be missed: {}", row.study, row.message);
  }
  // What was measured on a disturbed card serves this run, but must not mislead later ones.
  const auto is_sound = [](const Row& row) {
    return (row.is_timed() && !row.is_disturbed) || row.status == Status::skipped;
  };
  if (std::ranges::all_of(results.rows, is_sound)) write_if_possible(probe.path, results_json(results));
  return probe.rows.emplace(std::move(results.rows));
}

std::optional<double> figure_of(const Row& row, const std::string& name) {
  if (!row.time) return std::nullopt;
  const Time& time = *row.time;
  if (name == "median_us") return time.median_us;
  if (name == "gb_per_s") return time.gb_per_s;
  if (name == "gflop_per_s") return time.gflop_per_s;
  const auto metric = std::ranges::find(time.metrics, name, &Metric::name);
  return metric == time.metrics.end() ? std::nullopt : metric->value;
}

std::optional<double> figure_of(const std::vector<Row>& rows, const std::string& name, const std::string& problem) {
  const auto row = std::ranges::find_if(rows, [&](const Row& each) {
    return each.is_timed() &&
           (problem.empty() ||
            (trimmed(describe(each.problem) + " " + describe(each.parameters)) + " ").starts_with(problem + " "));
  });
  return row == rows.end() ? std::nullopt : figure_of(*row, name);
}

}  // namespace warpsweep
