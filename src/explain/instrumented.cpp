#include "explain/instrumented.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/seam/build_log.h"
#include "backends/table.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "ptx/instrument.h"
#include "ptx/operations.h"
#include "sass/instrument.h"

namespace warpsweep {
namespace {

std::set<std::string> kernels_of(const Job& job) {
  std::set<std::string> kernels;
  for (const Launch* launch : job.plan.launches()) kernels.insert(launch->kernel);
  return kernels;
}

std::string key_of(const Job& job) {
  return fmt::format("{} {}", job.plan.program_key, fmt::join(kernels_of(job), " "));
}

std::int64_t registers_of(const Job& job) {
  std::int64_t registers = 32;
  const std::set<std::string> launched = kernels_of(job);
  for (const CompiledKernel& kernel : job.program->kernels) {
    if (launched.contains(kernel.symbol)) registers = std::max(registers, kernel.registers.value_or(0));
  }
  return (registers + 7) / 8 * 8 - (registers > 248 ? 1 : 0);  // They are handed out in eights, up to 255.
}

InstrumentedCopy copy_of(std::string ptx) {
  const std::string key = digest(ptx);
  return {key, Program{.key = key, .file_name = "instrumented.ptx", .text = std::move(ptx), .compiled_ending = ".ptx"}};
}

Instrumented instrument_ptx(const Job& job, const std::shared_ptr<const ptx::Listing>& listing) {
  const std::vector<ptx::Site> sites = ptx::sites_of(*listing);
  return {Basis::ptx, ptx::code_of(*listing, sites), copy_of(ptx::counting_copy(*listing, sites, registers_of(job))),
          copy_of(ptx::stamping_copy(*listing, registers_of(job))), listing};
}

Instrumented instrument_machine_code(const Job& job, const Backend& backend) try {
  std::vector<MachineKernel> kernels;
  for (const std::string& symbol : kernels_of(job)) {
    auto kernel = backend.machine_kernel_of(job.program->binary, symbol);
    if (!kernel)
      throw RowFailure(
          Status::skipped,
          "it has no PTX, and reading its machine code takes nvdisasm, from NVIDIA's toolkit or pip's extra 'cuda'");
    kernels.push_back(std::move(*kernel));
  }
  const sass::Listing listing(kernels);
  const auto copy = [&](const char* kind, const auto& edit) {
    std::string binary = job.program->binary;
    for (const sass::Kernel& kernel : listing.kernels)
      binary = backend.with_edit(std::move(binary), edit(kernel, listing.code));
    return InstrumentedCopy{digest(key_of(job) + kind),
                            std::make_shared<const CompiledProgram>(CompiledProgram{std::move(binary)})};
  };
  return {Basis::traced, listing.code, copy(" counting", sass::counting_copy), copy(" stamping", sass::stamping_copy)};
} catch (const sass::Untraceable& why) {
  throw RowFailure(Status::skipped, fmt::format("it has no PTX, and its machine code {}", why.what()));
} catch (const std::runtime_error& failure) {
  throw_if_interrupted();
  throw RowFailure(Status::skipped, failure.what());
}

bool has_machine_code(const Job& job, const Backend& backend) {
  return backend.machine_kernel_of != nullptr && !job.program->target.empty();
}

// PTX comes first, since it is the same for every chip. But what a binary holds of it names no line of the source, and
// a long kernel's copy takes far longer to assemble than its sweep took.
bool is_worse_than_machine_code(const ptx::Listing& listing, const CompiledProgram& program) {
  constexpr std::size_t most_instructions = 6000;
  return listing.instructions.size() > most_instructions ||
         (mentions(program.binary, {".debug_line"}) && !mentions(program.ptx, {".loc ", ".loc\t"}));
}

Instrumented instrument(const Job& job, const Backend& backend) {
  if (job.program->ptx.empty()) return instrument_machine_code(job, backend);
  const auto listing = std::make_shared<const ptx::Listing>(job.program->ptx, kernels_of(job));
  if (!has_machine_code(job, backend) || !is_worse_than_machine_code(*listing, *job.program))
    return instrument_ptx(job, listing);
  try {
    Instrumented traced = instrument_machine_code(job, backend);
    return has_any(traced.code, counting::Operation::Role::unseen_call) ? instrument_ptx(job, listing) : traced;
  } catch (const RowFailure&) {
    return instrument_ptx(job, listing);
  }
}

}  // namespace

void InstrumentedCopy::prefetch(Compiler& compiler) const {
  if (const auto* source = std::get_if<Program>(&program)) compiler.prefetch(*source);
}

std::shared_ptr<const CompiledProgram> InstrumentedCopy::compiled(Compiler& compiler) const {
  const auto* source = std::get_if<Program>(&program);
  if (!source) return std::get<1>(program);
  try {
    return compiler.get(*source);
  } catch (const NoDeviceError&) {
    return std::make_shared<CompiledProgram>(CompiledProgram{source->text});  // The driver assembles it.
  }
}

bool can_be_instrumented(const Job& job, const DeviceInfo& device) {
  return job.program && (!job.program->ptx.empty() || has_machine_code(job, backend_of(device)));
}

Instrumenter::Pending& Instrumenter::entry(const Job& job, Compiler* compiler) {
  const Backend& backend = backend_of(device_);
  Pending& pending = entries_[key_of(job)];
  if (!pending.valid()) {
    pending = std::async(std::launch::async, [job, &backend, compiler] {
      auto instrumented = std::make_shared<const Instrumented>(instrument(job, backend));
      if (compiler) instrumented->counting.prefetch(*compiler);
      return instrumented;
    });
  }
  return pending;
}

std::shared_ptr<const Instrumented> Instrumenter::get(const Job& job) { return entry(job).get(); }
void Instrumenter::forget(const Job& job) { entries_.erase(key_of(job)); }

}  // namespace warpsweep
