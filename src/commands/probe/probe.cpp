#include "commands/probe/probe.h"

#include "base/clock.h"
#include "base/version.h"
#include "explain/ceilings.h"
#include "process/device_finder.h"
#include "process/remote_bench.h"
#include "results/verdicts.h"
#include "study/catalogue.h"
#include "study/resolve/program_builder.h"

namespace warpsweep {

Results probe_device(const std::string& wanted_device, Progress& progress) {
  const double start_s = monotonic_s();
  DeviceFinder finder;
  const std::vector<DeviceInfo> devices = finder.choose(wanted_device, backend_names());
  if (devices.size() > 1) throw InputError("--device: probe takes one device");
  const DeviceInfo& device = devices.front();
  const SweepOptions options;
  CompilePool compiler(device, {});
  RemoteBench bench(device, {.seed = options.seed}, {}, compiler, support_programs(device),
                    finder.take_worker(device.backend));
  Session session{device, options, compiler, bench, &bench};
  for (const std::string& note : finder.unserved()) progress.warn(note);
  finder.dismiss_workers();

  Results results{.tool_version = version, .started_at = utc_timestamp(), .complete = true, .devices = devices};
  Ceilings ceilings(session);
  std::vector<std::string> names;
  for (const Study& study : load_studies({"probe"})) {
    if (!study.runs_on(device.backend)) continue;
    names.push_back(study.name.substr(study.name.find('/') + 1));
    results.studies.push_back({study.name, study.description, study.file_name, study.config_json,
                               study.first().code.sources.at(device.backend).file_digests});
    ceilings.discard(names.back());
  }
  ceilings.prefetch(names);
  progress.expect(static_cast<double>(names.size()));
  std::set<std::string> finished;
  for (const std::string& name : names) {
    for (const Row& row : ceilings.rows(name)) {
      results.rows.push_back(row);
      finished.insert(contest_key(row.device, row.study, row.problem));
    }
    progress.advance(1, name);
  }
  results.devices.front().clock_mhz = session.top_clock_mhz;
  decide_verdicts(results, finished);
  results.wall_s = session.wall_s;
  results.wall_s["total"] = monotonic_s() - start_s;
  return results;
}

}  // namespace warpsweep
