#pragma once

#include <string>
#include <variant>
#include <vector>

#include "plan/device_info.h"
#include "plan/measurement.h"
#include "plan/metric.h"
#include "plan/plan.h"
#include "plan/program.h"
#include "plan/status.h"

// What the main process asks of a worker. Each request gets one answer, after any number of Phase notices.
namespace warpsweep::protocol {

struct ListDevices {
  std::string backend;
};
struct Compile {
  Program program;
  DeviceInfo target;
  std::string scratch_prefix;
};
struct IdentifyToolchains {
  DeviceInfo target;
};
struct OpenDevice {
  DeviceInfo device;
  std::set<AddressRange> fixed_ranges;
  bool has_many_queues = false;  // Only for a worker that has done nothing yet.
};
struct StartBench {
  std::vector<CompiledProgram> support;
  BenchOptions options;
};
struct AddModule {
  std::string key;
  std::string binary;
};
struct AddPlan {
  PlanId id = 0;
  Plan plan;
};
struct Forget {
  std::vector<PlanId> plans;
  std::vector<PlanId> outputs;
  std::vector<std::string> modules;
  bool all_data = false;
};
struct Keep {
  PlanId id = 0;
};
struct Check {
  PlanId id = 0;
  std::vector<PlanId> against;
};
struct RunUnchecked {
  PlanId id = 0;
};
struct TimeSteps {
  PlanId id = 0;
};
struct CountClusters {
  PlanId id = 0;
  std::size_t step = 0;
};
struct TakeSample {
  PlanId id = 0;
  Cache cache{};
  std::optional<double> estimate_us;
};
struct ReadCounters {
  PlanId id = 0;
  Cache cache{};
  std::vector<std::string> names;
};
struct RunInstrumented {
  PlanId id = 0;
  FindingsLayout layout;
};
struct MeasurePower {
  PlanId id = 0;
  double run_us = 0;
};
struct WatchCard {
  std::uint32_t duration_us = 0;
};
struct Summarize {
  PlanId id = 0;
  std::vector<std::string> buffers;
};
struct Save {
  PlanId id = 0;
  std::string folder;
};

using Request = std::variant<ListDevices, Compile, IdentifyToolchains, OpenDevice, StartBench, AddModule, AddPlan,
                             Forget, Keep, Check, RunUnchecked, TakeSample, TimeSteps, ReadCounters, WatchCard,
                             Summarize, Save, RunInstrumented, CountClusters, MeasurePower>;

struct Done {
  bool done = true;
};
struct Failure {
  Status status = Status::fault;
  std::string message;
  bool spoils_worker = false;
  bool is_machines_fault = false;  // No variant is to blame, and no new worker would help.
  bool is_passing = false;
};

using Reply = std::variant<Done, Failure, Phase, DeviceList, CompiledProgram, Agreement, Sample, CardState,
                           std::vector<double>, std::vector<Metric>, std::string, std::int64_t, double>;

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(std::string_view bytes);
Reply decode_reply(std::string_view bytes);  // Bytes that make no sense give a Failure.

}  // namespace warpsweep::protocol
