#include "backends/seam/build_log.h"

#include <algorithm>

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

void fail_build(const std::string& log, BuildStage stage, const std::string& hints) {
  constexpr std::size_t longest_message = 4000;
  std::size_t errors = 0;
  for (const std::string& line : split(log, '\n')) {
    if (line.starts_with("ptxas") && mentions(line, {"uses too much"}))
      throw BuildFailure(Status::skipped, trimmed(line.substr(line.find(':') + 1)), BuildStage::certain, 1);
    errors += mentions(line, {": error"}) ? 1 : 0;
  }
  throw BuildFailure(Status::compile_error, trimmed(trimmed(log.substr(0, longest_message)) + "\n" + hints), stage,
                     errors);
}

bool mentions(const std::string& log, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return log.find(mark) != std::string::npos; });
}

std::string word_after(std::string_view mark, const std::string& code) {
  const std::size_t at = code.find(mark);
  if (at == std::string::npos) return "";
  const std::string_view rest = std::string_view(code).substr(at + mark.size());
  return {rest.begin(), std::ranges::find_if_not(rest, is_identifier_char)};
}

}  // namespace warpsweep
