#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <random>

#include "backends/opencl/api.h"
#include "backends/opencl/resources.h"
#include "backends/opencl/toolchains.h"
#include "backends/opencl/typedefs.h"
#include "backends/seam/build_log.h"
#include "base/text.h"
#include "plan/element_type.h"

namespace warpsweep::opencl {
namespace {

void set_element_type(Parameter& parameter, ElementType type) {
  parameter.is_float = is_float(type.scalar);
  parameter.bytes =
      bytes_of(type.scalar) * (parameter.kind == Parameter::Kind::value ? type.lanes + int{type.lanes == 3} : 1);
  if (type.lanes == 3) {
    parameter.type_name += " (four lanes wide)";
    parameter.pads_three_lanes = true;
  }
}

Parameter describe_parameter(const cl::Kernel& kernel, cl_uint index) {
  using Kind = Parameter::Kind;
  // A driver need not describe the parameters of a binary.
  std::size_t unused = 0;
  if (clGetKernelArgInfo(kernel(), index, CL_KERNEL_ARG_NAME, 0, nullptr, &unused) == CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
    return {.kind = Kind::unknown};
  Parameter parameter{.name = kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index)};
  const std::string type_name = trimmed(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
  std::string_view qualifier;
  if (type_name.starts_with("image1d") || type_name.starts_with("image2d") || type_name.starts_with("image3d")) {
    parameter.kind = Kind::texture;
    if (kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) == CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
      qualifier = "write_only ";
  } else if (type_name == "sampler_t") {
    parameter.kind = Kind::sampler;
  } else {
    switch (kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index)) {
      case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        parameter.kind = Kind::global_pointer;
        qualifier = "global ";
        break;
      case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        parameter.kind = Kind::constant_pointer;
        qualifier = "constant ";
        break;
      case CL_KERNEL_ARG_ADDRESS_LOCAL:
        parameter.kind = Kind::shared_pointer;
        qualifier = "local ";
        break;
      default:
        break;
    }
  }
  parameter.type_name = fmt::format("{}{}", qualifier, type_name);
  // FLOAT is a typedef, and may be any type.
  const std::string element = type_name.substr(0, type_name.find('*'));
  if (const auto type = find_element_type(element); type && element == lowercase(element))
    set_element_type(parameter, *type);
  return parameter;
}

// The typedef that names a value's type, or that of what is pointed to.
std::optional<std::string> typedef_of(const Parameter& parameter) {
  const std::string& type = parameter.type_name;
  const bool is_pointer = type.ends_with('*');
  if (parameter.bytes || (!is_pointer && parameter.kind != Parameter::Kind::value)) return std::nullopt;
  const std::size_t start = is_pointer ? type.find(' ') + 1 : 0;  // Past the address space.
  const std::string name = trimmed(type.substr(start, type.find('*') - start));
  return is_identifier(name) && name != "void" ? std::optional(name) : std::nullopt;
}

void see_through_typedefs(CompiledProgram& compiled, const cl::Program& program, const std::string& options,
                          const DeviceInfo& target) {
  std::map<std::string, std::vector<Parameter*>> users;
  std::set<std::string> types;
  for (CompiledKernel& kernel : compiled.kernels) {
    for (Parameter& parameter : kernel.parameters) {
      if (const auto type = typedef_of(parameter)) users[*types.insert(*type).first].push_back(&parameter);
    }
  }
  if (types.empty()) return;
  for (const auto& [type, plain] : resolve_types(types, program, options, target)) {
    for (Parameter* parameter : users.at(type)) {
      parameter->type_name += fmt::format(" ({}{})", plain, parameter->kind == Parameter::Kind::value ? "" : "*");
      set_element_type(*parameter, parse_element_type(plain));
    }
  }
}

CompiledKernel describe_kernel(const cl::Kernel& kernel, const cl::Device& device, const DeviceInfo& target) {
  const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  CompiledKernel described{name, name};
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
    described.parameters.push_back(describe_parameter(kernel, i));
  described.shared_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
  // NVIDIA states 256 for kernels that run at 1024, so there the launch decides.
  if (target.vendor != Vendor::nvidia)
    described.max_threads = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  if (required[0] > 0) std::ranges::copy(required, described.required_work_group.emplace().sizes.begin());
  return described;
}

std::vector<CompiledKernel> describe_kernels(cl::Program& program, const DeviceInfo& target) {
  std::vector<cl::Kernel> kernels;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0) program.createKernels(&kernels);
  std::vector<CompiledKernel> described;
  described.reserve(kernels.size());
  for (const cl::Kernel& kernel : kernels) described.push_back(describe_kernel(kernel, device_of(target), target));
  return described;
}

// NVIDIA's compiler ignores #line, and counts the lines of the whole text that it calls <kernel>.
std::string with_users_lines(const std::string& log, const Program& source) {
  constexpr std::string_view mark = "<kernel>:";
  const std::vector<SourceLine> origins = source_lines(source.text);
  std::vector<std::string> lines = split(log, '\n');
  for (std::string& line : lines) {
    const std::size_t number = line.starts_with(mark) ? std::strtoul(&line[mark.size()], nullptr, 10) : 0;
    if (number < 1 || number > origins.size()) continue;
    line.replace(0, line.find(':', mark.size()),
                 fmt::format("{}:{}", origins[number - 1].file_name, origins[number - 1].number));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

// NVIDIA's driver logs nothing when its own cache has the code, and turning that cache off adds a second to every
// context. One more kernel, of a name never seen before, makes it miss.
std::string log_past_the_cache(const cl::Context& context, const std::string& text, const std::string& options) {
  std::random_device random;
  const cl::Program program(
      context, fmt::format("{}\n__kernel void ws_new_{}_{}(int ws_unused) {{}}\n", text, random(), random()));
  program.build(options.c_str());
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>().front().second;
}

const cl::Context& context_of(const DeviceInfo& target) {
  static std::map<std::int64_t, cl::Context> contexts;
  return contexts.try_emplace(target.index, device_of(target)).first->second;
}

CompiledProgram build(const Program& source, const DeviceInfo& target) {
  const cl::Device device = device_of(target);
  const bool is_nvidia = target.vendor == Vendor::nvidia;
  const std::string options = fmt::format("-cl-kernel-arg-info {}{}", is_nvidia ? "-cl-nv-verbose -nv-line-info " : "",
                                          fmt::join(source.options, " "));
  cl::Program program(context_of(target), source.text);
  const cl_int result = clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
  const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  if (result != CL_SUCCESS && trimmed(log).empty()) throw cl::Error(result, "clBuildProgram");
  if (result != CL_SUCCESS) fail_build(with_users_lines(log, source));

  const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  CompiledProgram compiled{{binary.begin(), binary.end()}};
  compiled.kernels = describe_kernels(program, target);
  see_through_typedefs(compiled, program, options, target);
  if (is_nvidia) {
    compiled.ptx = compiled.binary.substr(0, compiled.binary.find('\0'));
    add_ptxas_resources(compiled, log.find("ptxas") == std::string::npos
                                      ? log_past_the_cache(context_of(target), source.text, options)
                                      : log);
    compiled.binary.insert(0, fmt::format("{}{}\n", options_comment, fmt::join(source.options, " ")));
    // The driver assembles a binary anew, and keeps the result. So the device's own worker does not have to.
    const ClModule assembled(context_of(target), compiled.binary);
  }
  return compiled;
}

CompiledProgram load_binary(const Program& binary, const DeviceInfo& target) {
  const std::string& code = binary.text;
  const bool is_nvidia = target.vendor == Vendor::nvidia;
  const std::string options = fmt::to_string(fmt::join(binary.options, " "));
  cl::Program program;
  try {
    program = {context_of(target), {device_of(target)}, cl::Program::Binaries{{code.begin(), code.end()}}};
    program.build((options + (is_nvidia ? " -cl-nv-verbose" : "")).c_str());
  } catch (const cl::Error&) {
    fail_build("the driver does not take this binary; it runs only on the device and the driver that built it");
  }
  CompiledProgram compiled{.binary = fmt::format("{}{}\n{}", options_comment, options, code),
                           .ptx = is_nvidia && mentions(code, {"\n.target "}) ? code.substr(0, code.find('\0')) : "",
                           .kernels = describe_kernels(program, target)};
  if (is_nvidia) add_ptxas_resources(compiled, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>().front().second);
  return compiled;
}

}  // namespace

Toolchain binary_toolchain() {
  return {.name = "driver's loader",
          .compiled_ending = ".clbin",
          .opens_device = true,
          .serves = [](const DeviceInfo& target) { return !target.id.empty(); },
          .identify = [](const DeviceInfo& target) { return target.compiler; },
          .compile =
              [](const Program& program, const DeviceInfo& target, const std::string& /*scratch_prefix*/) {
                return checked([&] { return load_binary(program, target); });
              }};
}

// The driver keeps what it assembles, so the device's own worker then loads it at once.
Toolchain ptx_toolchain() {
  return {.name = "driver's assembler",
          .compiled_ending = ".ptx",
          .opens_device = true,
          .serves = [](const DeviceInfo& target) { return !target.id.empty() && target.vendor == Vendor::nvidia; },
          .identify = [](const DeviceInfo& target) { return target.compiler; },
          .compile =
              [](const Program& program, const DeviceInfo& target, const std::string& /*scratch_prefix*/) {
                return checked([&] {
                  const ClModule assembled(context_of(target), program.text);
                  return CompiledProgram{program.text};
                });
              }};
}

Toolchain driver_toolchain() {
  return {
      .name = "driver",
      .opens_device = true,
      .serves = [](const DeviceInfo& target) { return !target.id.empty(); },
      .identify = [](const DeviceInfo& target) { return target.compiler; },
      .compile = [](const Program& program, const DeviceInfo& target,
                    const std::string& /*scratch_prefix*/) { return checked([&] { return build(program, target); }); }};
}

}  // namespace warpsweep::opencl
