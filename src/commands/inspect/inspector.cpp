#include "commands/inspect/inspector.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/compiling.h"
#include "process/device_finder.h"
#include "sweep/fit.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

// Enough of a device for a config's expressions and for the compiler.
DeviceInfo stand_in_for(const occupancy::Target& target) {
  const occupancy::Architecture& architecture = target.architecture;
  const bool is_nvidia = architecture.vendor == occupancy::Vendor::nvidia;
  constexpr std::int64_t memory_bytes = std::int64_t{16} << 30U;
  const std::int64_t threads = architecture.threads_per_group;
  const std::int64_t tallest_grid = is_nvidia ? 65535 : INT32_MAX;
  return {.name = target.name(),
          .vendor = is_nvidia ? Vendor::nvidia : Vendor::amd,
          .architecture = target.compiler_target,
          .is_gpu = true,
          .units = target.units.value_or(64),
          .clock_mhz = 1500,
          .warp_size = architecture.sub_group_sizes.front(),
          .max_threads = threads,
          .max_work_group = {{threads, threads, is_nvidia ? 64 : threads}},
          .max_groups = {{INT32_MAX, tallest_grid, tallest_grid}},
          .memory_bytes = memory_bytes,
          .max_buffer_bytes = memory_bytes,
          .cache_bytes = 32 << 20,
          .shared_bytes = architecture.shared.group_bytes,
          .constant_bytes = 64 << 10,
          .has_fp16 = true,
          .has_fp64 = true};
}

DeviceInfo absent_device(const occupancy::Target& target, const std::vector<std::string>& backends) {
  if (target.architecture.vendor == occupancy::Vendor::intel) {
    throw InputError("kernels compile for Intel only on the card: use --device, or type the figures in with --shared");
  }
  DeviceInfo device = stand_in_for(target);
  const auto able = std::ranges::find_if(
      backends, [&](const std::string& name) { return can_compile_for(backend_named(name), device); });
  if (able == backends.end()) {
    throw InputError(fmt::format("this kernel cannot be compiled for {} without the card: use --device{}",
                                 target.name(),
                                 backends.empty() || backend_named(backends.front()).language.is_for_shaders()
                                     ? ""
                                     : ", or write it with warpsweep/portable.h"));
  }
  device.backend = *able;
  device.toolchains = retrying([&] { return Worker({}).ask<std::string>(protocol::IdentifyToolchains{device}); });
  return device;
}

occupancy::Query query_for(const Subject& subject, const CompiledKernel& kernel, occupancy::Query query) {
  if (query.label.empty()) query.label = kernel.name;
  query.usage = usage_of(kernel, {.work_group = subject.work_group, .shared_bytes = subject.dynamic_shared_bytes});
  query.spill_bytes = kernel.spill_bytes;
  if (!kernel.registers && query.target.architecture.registers.per_lane) {
    query.error =
        fmt::format("this driver does not tell a kernel's registers; try --arch {}", query.target.architecture.name);
  }
  if (query.refusal.empty()) query.refusal = shape_refusal(kernel, subject.work_group);
  return query;
}

}  // namespace

Inspector::Inspector(const occupancy::Target& target, const std::vector<std::string>& backends)
    : device_(absent_device(target, backends)), target_(target), pool_(device_, {}) {}

Inspector::Inspector(const std::string& wanted_device, const std::vector<std::string>& backends)
    : device_(DeviceFinder().choose(wanted_device, backends).front()), pool_(device_, {}) {
  target_ = occupancy::find_target(device_.architecture.empty() ? device_.name : device_.architecture);
  if (target_ && device_.units > 0) target_->units = device_.units;
}

occupancy::Target Inspector::target() const {
  if (target_) return *target_;
  throw NoDeviceError(
      fmt::format("there is no occupancy model of {} ({}){}", device_.id, device_.name,
                  backend_of(device_).reflect ? "" : "; name an architecture or a card, as in --arch h100"));
}

CompilePool::Compiled Inspector::compile(const Program& program) {
  Compiler::Compiled compiled = pool_.get(program);
  require_runnable_target(*compiled, device_.architecture);
  return compiled;
}

std::vector<occupancy::Query> Inspector::queries(const SubjectRequest& request) {
  const std::vector<Subject> subjects = subjects_of(request, device_, is_live());
  const occupancy::Target modelled = target();
  std::vector<occupancy::Query> all;
  for (const Subject& subject : subjects) pool_.prefetch(subject.program);
  for (const Subject& subject : subjects) {
    occupancy::Query query{.target = modelled, .label = subject.label, .work_group = subject.work_group};
    if (subject.groups) query.grid_groups = subject.groups->total();
    // Too many threads in all are for the model to report.
    if (subject.work_group.total() <= device_.max_threads)
      query.refusal = axis_refusal(subject.work_group, subject.groups.value_or(Shape{}), device_);
    try {
      const auto compiled = compile(subject.program);
      if (compiled->kernels.empty())
        throw RowFailure(Status::compile_error, "the file has no kernel; name a template's instance with --kernel");
      for (const CompiledKernel& kernel : subject.kernel.empty()
                                              ? compiled->kernels
                                              : std::vector{compiled->kernel(subject.kernel, subject.work_group)})
        all.push_back(query_for(subject, kernel, query));
    } catch (const RowFailure& failure) {
      query.error = failure.what();
      all.push_back(query);
    }
  }
  if (subjects.front().label.empty()) std::ranges::stable_sort(all, {}, &occupancy::Query::label);
  return all;
}

}  // namespace warpsweep
