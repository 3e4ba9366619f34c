#include "commands/inspect/inspector.h"

#include <fmt/format.h>

#include <algorithm>

#include "commands/inspect/amd_compiler.h"
#include "commands/inspect/compiled_target.h"
#include "sweep/device_finder.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

// Enough of a device for a config's expressions and for the compiler.
DeviceInfo stand_in_for(const occupancy::Target& target) {
  const occupancy::Architecture& architecture = target.architecture;
  const bool is_nvidia = architecture.vendor == occupancy::Vendor::nvidia;
  constexpr std::int64_t memory_bytes = std::int64_t{16} << 30U;
  return {.backend = is_nvidia ? Backend::cuda : Backend::opencl,
          .name = target.name(),
          .vendor = is_nvidia ? Vendor::nvidia : Vendor::amd,
          .architecture = target.compiler_target,
          .is_gpu = true,
          .units = target.units.value_or(64),
          .clock_mhz = 1500,
          .warp_size = architecture.sub_group_sizes.front(),
          .max_threads = architecture.threads_per_group,
          .memory_bytes = memory_bytes,
          .max_buffer_bytes = memory_bytes,
          .cache_bytes = 32 << 20,
          .shared_bytes = architecture.shared.group_bytes,
          .constant_bytes = 64 << 10,
          .has_fp16 = true,
          .has_fp64 = true};
}

BoundedQuery query_for(const Subject& subject, const CompiledKernel& kernel, BoundedQuery query) {
  if (query.label.empty()) query.label = kernel.name;
  query.usage = usage_of(kernel, {.work_group = subject.work_group, .shared_bytes = subject.dynamic_shared_bytes});
  if (kernel.sub_group_size) query.usage.sub_group_size = *kernel.sub_group_size;
  query.spill_bytes = kernel.spill_bytes;
  if (!kernel.registers && query.target.architecture.registers.per_lane) {
    query.error =
        fmt::format("this driver does not tell a kernel's registers; try --arch {}", query.target.architecture.name);
  }
  query.refusal = shape_refusal(kernel, subject.work_group);
  return query;
}

}  // namespace

Inspector::Inspector(const occupancy::Target& target, const std::vector<Backend>& backends)
    : device_(stand_in_for(target)), is_live_(false), target_(target) {
  if (target.architecture.vendor == occupancy::Vendor::intel) {
    throw InputError("kernels compile for Intel only on the card: use --device, or type the figures in with --shared");
  }
  if (std::ranges::count(backends, device_.backend) == 0) {
    throw InputError(uses_clang() ? "a CUDA kernel cannot be compiled for AMD"
                                  : "plain OpenCL C compiles for NVIDIA only on the card: use --device opencl, or "
                                    "write it with warpsweep/portable.h");
  }
  // Without a device the compiler's version is not known, so its results must not be kept.
  if (!uses_clang()) pool_.emplace(device_, CompileOptions{.uses_disk_cache = false});
}

Inspector::Inspector(const std::string& wanted_device, const std::vector<Backend>& backends)
    : device_(DeviceFinder().choose(wanted_device, backends).front()),
      is_live_(true),
      pool_(std::in_place, device_, CompileOptions{}) {
  target_ = occupancy::find_target(device_.architecture.empty() ? device_.name : device_.architecture);
  if (target_) target_->units = device_.units;
}

occupancy::Target Inspector::target() const {
  if (target_) return *target_;
  throw NoDeviceError(
      fmt::format("there is no occupancy model of {} ({}); name an architecture or a card, as in --arch h100",
                  device_.id, device_.name));
}

CompilePool::Compiled Inspector::compile(const Program& program) {
  if (!pool_ && !clang_results_.contains(program.key))
    clang_results_[program.key] =
        std::make_shared<CompiledProgram>(compile_for_amd(program, target(), Deadlines().compile_s));
  CompilePool::Compiled compiled = pool_ ? pool_->get(program) : clang_results_.at(program.key);
  require_runnable_target(*compiled, device_);
  return compiled;
}

std::vector<BoundedQuery> Inspector::queries(const SubjectRequest& request) {
  const std::vector<Subject> subjects = subjects_of(request, device_, is_live_);
  const occupancy::Target modelled = target();
  std::vector<BoundedQuery> all;
  for (const Subject& subject : subjects) {
    if (pool_) pool_->prefetch(subject.program);
  }
  for (const Subject& subject : subjects) {
    BoundedQuery query{
        {.target = modelled, .label = subject.label, .work_group = subject.work_group, .grid_groups = subject.groups}};
    try {
      const auto compiled = compile(subject.program);
      if (compiled->kernels.empty())
        throw RowFailure(Status::compile_error, "the file has no kernel; name a template's instance with --kernel");
      for (const CompiledKernel& kernel :
           subject.kernel.empty() ? compiled->kernels : std::vector{compiled->kernel(subject.kernel)})
        all.push_back(query_for(subject, kernel, query));
    } catch (const RowFailure& failure) {
      query.error = failure.what();
      all.push_back(query);
    }
  }
  if (subjects.front().label.empty()) std::ranges::stable_sort(all, {}, &BoundedQuery::label);
  return all;
}

}  // namespace warpsweep
