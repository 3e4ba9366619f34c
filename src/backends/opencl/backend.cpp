#include "backends/opencl/backend.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/opencl/capture_support.h"
#include "backends/opencl/runtime.h"
#include "backends/opencl/toolchains.h"
#include "backends/seam/build_log.h"

namespace warpsweep::opencl {
namespace {

void adapt_texture(Buffer& buffer, const Parameter& parameter) {
  if (buffer.native) return;
  const bool is_solid = mentions(parameter.type_name, {"image3d"});
  if (!is_solid) buffer.depth = 1;
  if (is_solid && buffer.depth == 1)
    throw RowFailure(Status::compile_error,
                     fmt::format("'{}' is an image3d_t, so its extent needs a depth above 1", buffer.name));
  if (mentions(parameter.type_name, {"write_only"}) && buffer.role == Role::input)
    throw RowFailure(Status::compile_error,
                     fmt::format("the kernel writes '{}', so it needs the role 'output'", buffer.name));
}

// A texture brings its own sampler, and `shared_bytes` goes to a last `local` pointer.
void adapt_launch(Launch& launch, Plan& plan, const CompiledKernel& kernel, const CompiledProgram& /*program*/) {
  auto& arguments = launch.arguments;
  const auto takes = [&](std::size_t i, Parameter::Kind kind) {
    return i < kernel.parameters.size() && kernel.parameters[i].kind == kind;
  };
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (plan.lies_in(Space::texture, arguments[i]) && takes(i, Parameter::Kind::texture))
      adapt_texture(plan.buffers[arguments[i].buffer], kernel.parameters[i]);
    const bool given = i + 1 < arguments.size() && arguments[i + 1].kind == Argument::Kind::sampler;
    if (given || !plan.lies_in(Space::texture, arguments[i]) || !takes(i + 1, Parameter::Kind::sampler)) continue;
    const Argument sampler{.kind = Argument::Kind::sampler, .sampler = plan.buffers[arguments[i].buffer].sampler};
    arguments.insert(arguments.begin() + static_cast<std::ptrdiff_t>(i) + 1, sampler);
  }
  if (takes(arguments.size(), Parameter::Kind::shared_pointer)) {
    // OpenCL refuses a size of 0.
    arguments.push_back({.kind = Argument::Kind::shared,
                         .name = "shared_bytes",
                         .shared_bytes = std::max<std::int64_t>(launch.shared_bytes, 1)});
  } else if (launch.shared_bytes > 0) {
    throw RowFailure(Status::skipped, "OpenCL gives dynamic shared memory only to a last `local` pointer parameter");
  }
  launch.shared_bytes = 0;
}

std::optional<std::string> memory_note(const Plan& plan, const CompiledProgram& /*program*/, const DeviceInfo& device) {
  if (device.vendor != Vendor::nvidia || std::ranges::count(plan.buffers, Space::constant, &Buffer::space) == 0)
    return std::nullopt;
  return "NVIDIA's OpenCL driver reads a constant argument as it reads global memory; CUDA uses the constant cache";
}

}  // namespace

Backend backend() {
  return {.name = "opencl",
          .title = "OpenCL",
          .language = {.name = "opencl",
                       .source_endings = {".cl"},
                       .compiled_endings = {".clbin"},
                       .pastes_includes = true,
                       .pads_vectors = true,
                       .kernel_keyword = "kernel",
                       .has_bare_keywords = true,
                       .predefined_macros = {"__OPENCL_VERSION__ 120", "__OPENCL_C_VERSION__ 120", "cl_khr_fp64 1"},
                       .texture_types = "image2d_t image3d_t",
                       .undefined_marks = {"undeclared identifier '", "unknown type name '"}},
          .toolchains = {driver_toolchain(), binary_toolchain(), ptx_toolchain(), clang_toolchain()},
          .runtime = {list_devices, open},
          .sanitizer = {.tool = "oclgrind",
                        .cure = "Oclgrind; on Debian and Ubuntu, install the package oclgrind",
                        // It cannot run some of the instructions that the optimizer makes.
                        .compiler_options = "-cl-opt-disable -DWS_SIMULATED",
                        .passes = {{"--data-races", "--max-errors", "4", "--local-mem-size", "65536",
                                    "--global-mem-size", "1073741824"}},
                        .is_simulator = true},
          .register_option = "-cl-nv-maxrregcount=",
          .takes_ptx = true,
          .has_grid_offsets = true,
          .wants_whole_groups = true,
          .adapt_launch = adapt_launch,
          .memory_note = memory_note,
          .capture_environment = capture_environment,
          .capture_obstacle = capture_obstacle};
}

}  // namespace warpsweep::opencl
