#pragma once

#include "commands/inspect/inspector.h"

namespace warpsweep {

enum class AssemblyFormat { best, ptx, sass, amd, binary, spirv, driver };
constexpr auto names_of(AssemblyFormat /*tag*/) {
  return std::array{"best", "ptx", "sass", "amd", "binary", "spirv", "driver"};
}

struct Assembly {
  std::string target;
  Subject subject;
  std::vector<CompiledKernel> kernels;
  AssemblyFormat format = AssemblyFormat::best;
  std::string code;
  std::string compiler;
};

// Of the first variant that the request leaves. `best` is the lowest level that can be shown here.
// Throws RowFailure where it does not compile, and InputError or NoDeviceError where that format cannot be had.
Assembly assembly_of(Inspector& inspector, const SubjectRequest& request, AssemblyFormat format);

// The code under a comment that gives its resource use.
std::string assembly_text(const Assembly& assembly);
std::string assembly_json(const Assembly& assembly);

}  // namespace warpsweep
