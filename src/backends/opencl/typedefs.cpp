#include "backends/opencl/typedefs.h"

#include <fmt/format.h>

namespace warpsweep::opencl {
namespace {

std::vector<std::string> built_in_types(const DeviceInfo& target) {
  std::vector<std::string> scalars{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"};
  std::vector<std::string> types{"signed char", "half"};  // A pointer to half needs no extension.
  if (target.has_fp16) scalars.emplace_back("half");
  if (target.has_fp64) scalars.emplace_back("double");
  for (const std::string& scalar : scalars) {
    for (const char* lanes : {"", "2", "3", "4", "8", "16"}) types.push_back(scalar + lanes);
  }
  return types;
}

// A kernel's required size is a constant that can be read back without a launch. Here it is the place of `type` among
// the candidates, from 1, or one past them.
std::string type_probe(std::size_t number, const std::string& type, const std::vector<std::string>& candidates) {
  std::string place;
  for (std::size_t i = 0; i < candidates.size(); ++i)
    place += fmt::format("__builtin_types_compatible_p({}, {}) ? {} : ", type, candidates[i], i + 1);
  return fmt::format("__kernel __attribute__((reqd_work_group_size({}{}, 1, 1))) void ws_type_{}(int ws_unused) {{}}\n",
                     place, candidates.size() + 1, number);
}

}  // namespace

std::map<std::string, std::string> resolve_types(const std::set<std::string>& types, const cl::Program& program,
                                                 const std::string& options, const DeviceInfo& target) {
  const std::vector<std::string> candidates = built_in_types(target);
  std::string text = program.getInfo<CL_PROGRAM_SOURCE>() + "\n";
  if (target.has_fp16) text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  for (std::size_t number = 0; const std::string& type : types) text += type_probe(number++, type, candidates);

  const cl::Device device = program.getInfo<CL_PROGRAM_DEVICES>().front();
  const cl::Program probes(program.getInfo<CL_PROGRAM_CONTEXT>(), text);
  // The question is an extension of C. A compiler that lacks it leaves the types unknown, and the kernel still runs.
  if (clBuildProgram(probes(), 1, &device(), options.c_str(), nullptr, nullptr) != CL_SUCCESS) return {};
  std::map<std::string, std::string> resolved;
  for (std::size_t number = 0; const std::string& type : types) {
    const cl::Kernel probe(probes, fmt::format("ws_type_{}", number++).c_str());
    const std::size_t index = probe.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device)[0] - 1;
    if (index < candidates.size()) resolved[type] = candidates[index];
  }
  return resolved;
}

}  // namespace warpsweep::opencl
