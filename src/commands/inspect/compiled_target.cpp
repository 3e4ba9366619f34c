#include "commands/inspect/compiled_target.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plan/status.h"

namespace warpsweep {
namespace {

std::string word_after(std::string_view mark, const std::string& code) {
  const std::size_t at = code.find(mark);
  if (at == std::string::npos) return "";
  const std::string_view rest = std::string_view(code).substr(at + mark.size());
  return {rest.begin(), std::ranges::find_if_not(rest, is_identifier_char)};
}

// NVIDIA's binaries also run on later cards of their major version, unless they have the suffix "a".
bool runs_on(const std::string& target, const std::string& architecture) {
  if (!target.starts_with("sm_") || !architecture.starts_with("sm_")) return target == architecture;
  const long built = std::strtol(&target[3], nullptr, 10);
  const long card = std::strtol(&architecture[3], nullptr, 10);
  return built == card || (built / 10 == card / 10 && built < card && !target.ends_with('a'));
}

}  // namespace

std::string compiled_target(const CompiledProgram& compiled, const DeviceInfo& device) {
  // An OpenCL driver's PTX is compiled again for the card, so its .target tells nothing.
  const std::string target = device.backend == Backend::cuda
                                 ? word_after("\n.target ", compiled.ptx)
                                 : word_after(".amdgcn_target \"amdgcn-amd-amdhsa--", compiled.binary);
  return target.empty() ? device.architecture : target;
}

void require_runnable_target(const CompiledProgram& compiled, const DeviceInfo& device) {
  const std::string target = compiled_target(compiled, device);
  if (runs_on(target, device.architecture)) return;
  throw RowFailure(Status::compile_error,
                   fmt::format("the kernel's options compile it for {0}, which {1} cannot run; leave that option "
                               "out, or use --arch {0}",
                               target, device.architecture));
}

}  // namespace warpsweep
