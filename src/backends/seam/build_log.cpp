#include "backends/seam/build_log.h"

#include "base/text.h"
#include "occupancy/resource_report.h"
#include "plan/status.h"

namespace warpsweep {

void add_ptxas_resources(CompiledProgram& program, const std::string& log) {
  const occupancy::ResourceReports reports = occupancy::parse_ptxas_log(log);
  for (CompiledKernel& kernel : program.kernels) {
    const auto found = reports.find(kernel.symbol);
    if (found == reports.end()) continue;
    const occupancy::ResourceReport& report = found->second;
    kernel.registers = report.registers;
    kernel.shared_bytes = report.shared_bytes;
    kernel.spill_bytes = report.spill_bytes();
    kernel.stack_bytes = report.stack_bytes;
    kernel.barriers = report.barriers;
  }
}

void fail_build(const std::string& log, const std::string& hints) {
  constexpr std::size_t longest_message = 4000;
  for (const std::string& line : split(log, '\n')) {
    if (line.starts_with("ptxas") && line.find("uses too much") != std::string::npos) {
      throw RowFailure(Status::skipped, trimmed(line.substr(line.find(':') + 1)));
    }
  }
  throw RowFailure(Status::compile_error, trimmed(trimmed(log.substr(0, longest_message)) + "\n" + hints));
}

}  // namespace warpsweep
