// A kernel's PTX, assembled with the launch bounds at which its occupancy steps, for a few shapes.
#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "commands/tune/in_parallel.h"
#include "commands/tune/register_caps.h"
#include "commands/tune/rival_study.h"
#include "process/compile_pool.h"
#include "ptx/declarations.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

struct Assembly {
  std::string binary;
  CompiledKernel kernel;
};

class Assembler {
 public:
  Assembler(const SavedLaunch& saved, const DeviceInfo& device)
      : backend_(backend_named(saved.launch().backend)),
        device_(device),
        symbol_(saved.launch().symbol),
        ptx_(read_file(saved.config.folder() / "kernel.ptx", UINT64_MAX)) {}

  // None where that fails, or the tool is missing.
  std::optional<Assembly> assemble(const capture::LaunchBounds& bounds) const try {
    const Program program{.file_name = "kernel.ptx",
                          .text = ptx_,
                          .options = {backend_.launch_bounds_options(symbol_, bounds.threads, bounds.groups)}};
    const CompiledProgram compiled = std::ranges::find(backend_.toolchains, ".ptx", &Toolchain::compiled_ending)
                                         ->compile(program, device_, "warpsweep-");
    const auto kernel = std::ranges::find(compiled.kernels, symbol_, &CompiledKernel::symbol);
    return kernel == compiled.kernels.end() ? std::nullopt : std::optional(Assembly{compiled.binary, *kernel});
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }

  bool stands_alone() const {
    return std::ranges::any_of(ptx::read_declarations(ptx_).kernels,
                               [&](const ptx::Kernel& each) { return each.name == symbol_ && each.stands_alone; });
  }

 private:
  const Backend& backend_;
  const DeviceInfo& device_;
  std::string symbol_;
  std::string ptx_;
};

// Those of the program's own shape come first.
std::vector<capture::Proposal> bounded_variants(const Part& part, const CompiledKernel& plain,
                                                const occupancy::Architecture& architecture) {
  constexpr std::size_t most_shapes = 4;
  const SavedLaunch& saved = *part.saved;
  capture::GridRule rule = saved.freedom.rule;
  rule.may_round_up = {};  // Only the sweep of shapes shows whether that is safe.
  std::vector<capture::Proposal> variants;
  for (const capture::Sizes& shape : thinned(saved.freedom, most_shapes).shapes) {
    const std::int64_t threads = capture::product_of(shape);
    capture::Proposal variant{.work_group = shape, .rule = rule, .bounds = capture::LaunchBounds{threads}};
    const auto launch = variant.geometry_for(saved.launch().geometry);
    if (!launch || !covers_all_launches(variant, part)) continue;
    const occupancy::Usage usage = usage_of(plain, {.work_group = {shape}, .shared_bytes = launch->shared_bytes});
    for (const capture::LaunchBounds& bounds : bounds_to_try(architecture, usage)) {
      variant.bounds = bounds;
      variants.push_back(variant);
    }
  }
  return variants;
}

}  // namespace

RivalDraft bounds_rivals(const Part& part, const DeviceInfo& device) {
  constexpr double assembling_s = 3;
  const SavedLaunch& saved = *part.saved;
  const auto target = occupancy::find_target(device.architecture);
  const Assembler assembler(saved, device);
  const double start_s = monotonic_s();
  const auto plain = target ? assembler.assemble({}) : std::nullopt;
  // Only another compiler than nvcc requires one shape, and it has no such keyword.
  if (!target || !plain || plain->kernel.required_work_group) return {};
  const auto rounds = std::max<std::size_t>(static_cast<std::size_t>(assembling_s / (monotonic_s() - start_s)), 1);
  std::vector<capture::Proposal> variants = bounded_variants(part, plain->kernel, target->architecture);
  variants.resize(std::min({variants.size(), saved.affordable_trials(), rounds * default_jobs(false)}));
  std::vector<std::optional<Assembly>> assemblies(variants.size());
  in_parallel(variants.size(), [&](std::size_t i) {
    assemblies[i] = assembler.assemble(variants[i].bounds.value_or(capture::LaunchBounds{}));
  });
  throw_if_interrupted();

  RivalDraft draft{{RivalStudy::Kind::bounds}};
  const capture::Geometry& own = saved.launch().geometry;
  const auto keep = [&](const std::string& name, const Assembly& assembly) {
    return CapturedConfig::CodeFile{saved.config.keep(name + saved.launch().code_ending, assembly.binary).name, "",
                                    true};
  };
  const bool can_swap = assembler.stands_alone();
  for (std::size_t i = 0; i < variants.size(); ++i) {
    auto& bounds = variants[i].bounds;
    const auto& assembly = assemblies[i];
    if (!bounds || !assembly || assembly->kernel.registers == plain->kernel.registers) continue;
    const std::string name = fmt::format("bounds_{}_{}", Shape{variants[i].work_group}.text(), bounds->groups);
    const CapturedConfig::CodeFile code = keep(name, *assembly);
    if (can_swap) bounds->binary = saved.config.relative(code.name);
    draft.add({name, variants[i].geometry_for(own).value_or(own), code}, variants[i]);
  }
  if (!draft.rivals.empty()) draft.rivals.push_back({unbounded_rival, own, keep(unbounded_rival, *plain)});
  return draft;
}

}  // namespace warpsweep
