#include "sweep/binding.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/enum_names.h"
#include "plan/status.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

using ArgumentKind = Argument::Kind;
using ParameterKind = Parameter::Kind;

ParameterKind kind_needed(const Argument& argument, const Plan& plan) {
  if (argument.kind == ArgumentKind::shared) return ParameterKind::shared_pointer;
  if (argument.kind == ArgumentKind::sampler) return ParameterKind::sampler;
  if (argument.kind != ArgumentKind::buffer) return ParameterKind::value;
  if (plan.lies_in(Space::constant, argument)) return ParameterKind::constant_pointer;
  return plan.lies_in(Space::texture, argument) ? ParameterKind::texture : ParameterKind::global_pointer;
}

bool matches(const Argument& argument, const Parameter& parameter, const Plan& plan) {
  const ParameterKind needed = kind_needed(argument, plan);
  const Scalar scalar = argument.type.scalar;
  const bool needs_floats = is_float(scalar) && !is_held_as_bits(scalar);
  const bool same_family = parameter.is_float.value_or(needs_floats) == needs_floats;
  if (parameter.kind == ParameterKind::unknown) return true;
  if (argument.kind == ArgumentKind::null || argument.part)
    return parameter.kind >= ParameterKind::word && parameter.kind <= ParameterKind::constant_pointer;
  if (argument.tensor_map) return parameter.bytes == TensorMap::bytes;
  if (needed == ParameterKind::value) {
    const auto bytes = static_cast<std::int64_t>(argument.bytes.size());
    return parameter.kind <= ParameterKind::word && parameter.bytes.value_or(bytes) == bytes &&
           (same_family || argument.kind == ArgumentKind::structure);
  }
  if (parameter.kind == ParameterKind::word) return true;
  if (parameter.pads_three_lanes && argument.type.lanes == 3) return false;
  // A kernel may read a buffer as vectors or as bytes, but floats read as integers or doubles are a mistake.
  const bool as_bytes = parameter.bytes == 1 || argument.kind != ArgumentKind::buffer;
  const bool same_width = !is_float(argument.type.scalar) ||
                          parameter.bytes.value_or(bytes_of(argument.type.scalar)) == bytes_of(argument.type.scalar);
  // Without cl_khr_fp16, halves are often passed as shorts.
  const bool as_half_bits = argument.type.scalar == Scalar::f16 && parameter.bytes == 2;
  return parameter.kind == needed && (as_bytes || as_half_bits || (same_family && same_width));
}

std::string describe_argument(const Argument& argument, const Plan& plan) {
  if (argument.kind == ArgumentKind::value) return "a value of " + argument.type.name();
  if (argument.kind == ArgumentKind::structure) return fmt::format("a struct of {} bytes", argument.bytes.size());
  if (argument.kind == ArgumentKind::sampler) return "a sampler";
  if (argument.kind == ArgumentKind::null) return "a null pointer";
  const Space space = argument.kind == ArgumentKind::shared ? Space::shared : plan.buffers[argument.buffer].space;
  return fmt::format("a buffer of {} in {} memory", argument.type.name(), name_of(space));
}

void check_arguments(const Launch& launch, const Plan& plan, const CompiledKernel& kernel) {
  if (launch.arguments.size() != kernel.parameters.size()) {
    throw RowFailure(Status::compile_error,
                     fmt::format("kernel '{}' takes {}, but the config passes {}", kernel.name,
                                 counted(std::ssize(kernel.parameters), "argument"), launch.arguments.size()));
  }
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (matches(launch.arguments[i], parameter, plan)) continue;
    throw RowFailure(Status::compile_error,
                     fmt::format("argument {} ('{}') is {}, but kernel '{}' takes {}", i + 1, launch.arguments[i].name,
                                 describe_argument(launch.arguments[i], plan), kernel.name,
                                 trimmed(parameter.type_name + " " + parameter.name)));
  }
}

void check_kernel_limits(const Launch& launch, const CompiledKernel& kernel, const DeviceInfo& device) {
  if (const std::string refusal = shape_refusal(kernel, launch.work_group); !refusal.empty())
    throw RowFailure(Status::skipped, refusal);
  const std::int64_t shared_bytes = kernel.shared_bytes.value_or(0) + launch.dynamic_shared_bytes();
  if (shared_bytes > device.shared_bytes) {
    throw RowFailure(Status::skipped, fmt::format("the group needs {} bytes of shared memory; this device allows {}",
                                                  shared_bytes, device.shared_bytes));
  }
}

void fit_to_units(Launch& launch, const CompiledKernel& kernel, const DeviceInfo& device) {
  if (launch.waves == 0 && !launch.is_cooperative) return;
  const auto target = kernel.registers ? occupancy::find_target(device.architecture) : std::nullopt;
  if (!target && launch.waves > 0)
    throw RowFailure(Status::skipped, "'waves' needs the kernel's occupancy, which is unknown on this device");
  if (!target) return;
  const std::int64_t held = device.units * occupancy_of(target->architecture, usage_of(kernel, launch)).groups_per_unit;
  if (launch.waves > 0) {
    launch.groups = launch.cluster;
    launch.groups.sizes[0] *= std::max<std::int64_t>(launch.waves * held / launch.cluster.total(), 1);
  }
  if (launch.is_cooperative && launch.groups.total() > held && held > 0) {
    throw RowFailure(
        Status::skipped,
        fmt::format(
            R"(a cooperative launch needs its {} groups at once, and the device holds {}; "groups": {{"waves": 1}} gives as many as fit)",
            launch.groups.total(), held));
  }
}

}  // namespace

void place_buffers_as_declared(Plan& plan, const CompiledProgram& program) {
  for (const Launch* launch : plan.launches()) {
    const std::vector<Parameter>& parameters = program.kernel(launch->kernel).parameters;
    for (std::size_t i = 0; i < std::min(parameters.size(), launch->arguments.size()); ++i) {
      if (launch->arguments[i].kind != ArgumentKind::buffer) continue;
      Space& space = plan.buffers[launch->arguments[i].buffer].space;
      if (parameters[i].kind == ParameterKind::constant_pointer) space = Space::constant;
      if (parameters[i].kind == ParameterKind::global_pointer) space = Space::global;
    }
  }
}

void bind_to_kernels(Plan& plan, const CompiledProgram& program, const DeviceInfo& device) {
  require_runnable_target(program, device.architecture);
  for (Step& step : plan.steps) {
    auto* launch = std::get_if<Launch>(&step);
    if (!launch) continue;
    const CompiledKernel& kernel = program.kernel(launch->kernel, launch->work_group);
    backend_of(device).adapt_launch(*launch, plan, kernel, program);
    check_arguments(*launch, plan, kernel);
    check_kernel_limits(*launch, kernel, device);
    fit_to_units(*launch, kernel, device);
    launch->kernel = kernel.symbol;
  }
}

}  // namespace warpsweep
