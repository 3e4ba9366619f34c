#include "backends/compiling.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"

namespace warpsweep {
namespace {

// A later toolchain understands more, so it wins a tie.
bool got_as_far(const BuildFailure& later, const BuildFailure& earlier) {
  return std::pair(later.stage, earlier.errors) >= std::pair(earlier.stage, later.errors);
}

}  // namespace

bool can_compile_for(const Backend& backend, const DeviceInfo& target) {
  return std::ranges::any_of(backend.toolchains, [&](const Toolchain& each) { return each.serves(target); });
}

bool compiling_opens_device(const Backend& backend, const DeviceInfo& target) {
  return std::ranges::any_of(backend.toolchains,
                             [&](const Toolchain& each) { return each.opens_device && each.serves(target); });
}

std::string identify_toolchains(const Backend& backend, const DeviceInfo& target) {
  std::string lines;
  for (const Toolchain& toolchain : backend.toolchains) {
    try {
      if (toolchain.serves(target)) lines += fmt::format("{}: {}\n", toolchain.name, toolchain.identify(target));
    } catch (const NoDeviceError&) {
      continue;  // A compile that needs it will say so.
    }
  }
  return lines;
}

CompiledProgram compile(const Backend& backend, const Program& program, const DeviceInfo& target,
                        const std::string& scratch_prefix) {
  const double start_s = monotonic_s();
  std::optional<BuildFailure> furthest;
  std::vector<std::string> unusable;  // Why, for each toolchain that never looked at the file.
  for (const Toolchain& toolchain : backend.toolchains) {
    const bool is_wanted = program.compiler.empty() || program.compiler == toolchain.name;
    if (!is_wanted || toolchain.compiled_ending != program.compiled_ending || !toolchain.serves(target)) continue;
    try {
      CompiledProgram compiled = toolchain.compile(program, target, scratch_prefix);
      compiled.compiler = toolchain.name;
      compiled.compile_s = monotonic_s() - start_s;
      return compiled;
    } catch (const NoDeviceError& error) {
      unusable.emplace_back(error.what());
    } catch (const BuildFailure& failure) {
      if (failure.stage == BuildStage::certain) throw;
      if (failure.stage == BuildStage::starting && furthest) {
        unusable.emplace_back(failure.what());
      } else if (!furthest || got_as_far(failure, *furthest)) {
        furthest = failure;
      }
    }
  }
  if (!furthest && unusable.empty())
    unusable.push_back(fmt::format("{} cannot compile this for {}", program.compiler, target.name));
  if (!furthest) throw NoDeviceError(fmt::to_string(fmt::join(unusable, "\n")));
  if (furthest->stage > BuildStage::unsupported) unusable.clear();
  unusable.insert(unusable.begin(), furthest->what());
  throw RowFailure(furthest->status, fmt::to_string(fmt::join(unusable, "\n")));
}

}  // namespace warpsweep
