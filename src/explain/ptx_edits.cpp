#include "explain/ptx_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpsweep {
namespace {

std::string entry_opening(const std::string& kernel) { return fmt::format(".entry {}(", kernel); }

// For a driver that loads PTX, and gives dynamic shared memory only to a parameter.
std::string with_shared_parameter(std::string ptx, const std::string& kernel, bool is_first) {
  const std::size_t close = ptx.find(')', ptx.find(entry_opening(kernel)));
  if (close == std::string::npos)
    throw RowFailure(Status::skipped, "the kernel's parameters were not found in its PTX");
  return ptx.insert(close, fmt::format("{}.param .u64 .ptr .shared .align 4 ws_padding\n", is_first ? "" : ",\n"));
}

}  // namespace

bool reads_grid_size(const std::string& ptx, const std::string& kernel) {
  const std::size_t start = ptx.find(entry_opening(kernel));
  if (start == std::string::npos) return true;
  const std::string_view body = std::string_view(ptx).substr(start, ptx.find(".entry ", start + 1) - start);
  // Some drivers pass the counts of groups in %envreg6 to %envreg8. A called function may read either.
  constexpr std::array marks{"%nctaid", "%envreg6", "%envreg7", "%envreg8", "call"};
  return std::ranges::any_of(marks, [&](const char* mark) { return body.find(mark) != std::string_view::npos; });
}

Job with_shared_padding(const Job& job, std::int64_t bytes, const Backend& backend) {
  Job padded{new_plan_id(), job.plan, job.program};
  auto& launch = std::get<Launch>(padded.plan.steps.front());
  if (backend.launch_sets_shared_bytes) {
    launch.shared_bytes += bytes;
    return padded;
  }
  padded.program = std::make_shared<CompiledProgram>(
      CompiledProgram{with_shared_parameter(job.program->binary, launch.kernel, launch.arguments.empty())});
  padded.plan.program_key += " padded " + launch.kernel;
  launch.arguments.push_back({.kind = Argument::Kind::shared, .shared_bytes = std::max<std::int64_t>(bytes, 4)});
  return padded;
}

}  // namespace warpsweep
