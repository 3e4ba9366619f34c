#include "plan/program.h"

#include <fmt/format.h>

#include "base/text.h"
#include "plan/device_info.h"
#include "plan/status.h"

namespace warpsweep {
namespace {

// NVIDIA's binaries also run on later cards of their major version, unless they have the suffix "a".
bool runs_on(const std::string& target, const std::string& architecture) {
  const int built = nvidia_capability(target);
  const int card = nvidia_capability(architecture);
  if (built == 0 || card == 0) return target == architecture;
  return built == card || (built / 10 == card / 10 && built < card && !target.ends_with('a'));
}

std::string without_spaces(std::string name) {
  std::erase(name, ' ');
  return name;
}

}  // namespace

std::vector<SourceLine> source_lines(const std::string& program_text) {
  constexpr std::string_view directive = "#line ";
  std::vector<SourceLine> lines;
  SourceLine next{"macros", 1};
  for (std::string& text : split(program_text, '\n')) {
    const std::size_t quote = text.find('"');
    const bool is_directive = text.starts_with(directive) && quote != std::string::npos;
    lines.push_back({next.file_name, is_directive ? 0 : next.number++, text});
    if (is_directive)
      next = {text.substr(quote + 1, text.rfind('"') - quote - 1), std::strtoul(&text[directive.size()], nullptr, 10)};
  }
  return lines;
}

const CompiledKernel& CompiledProgram::kernel(const std::string& name, const Shape& work_group) const {
  for (const CompiledKernel& candidate : kernels) {
    if (candidate.symbol == name && candidate.required_work_group == work_group) return candidate;
  }
  std::vector<std::string> names;
  std::vector<const CompiledKernel*> matches;
  for (const CompiledKernel& candidate : kernels) {
    if (candidate.symbol == name) return candidate;
    if (without_spaces(candidate.name) == without_spaces(name)) matches.push_back(&candidate);
    names.push_back(candidate.name);
  }
  if (matches.empty()) throw RowFailure(Status::compile_error, unknown_name("kernel", name, names));
  if (matches.size() > 1) {
    throw RowFailure(Status::compile_error, fmt::format("kernel '{}' is overloaded; name one by its symbol, such as {}",
                                                        name, matches.front()->symbol));
  }
  return *matches.front();
}

std::string shape_refusal(const CompiledKernel& kernel, const Shape& work_group) {
  if (kernel.required_work_group && *kernel.required_work_group != work_group)
    return fmt::format("the kernel requires the work-group {}", kernel.required_work_group->text());
  if (kernel.max_threads && work_group.total() > *kernel.max_threads)
    return fmt::format("{} threads per group; this kernel allows {}", work_group.total(), *kernel.max_threads);
  return "";
}

void require_runnable_target(const CompiledProgram& compiled, const std::string& architecture) {
  if (compiled.target.empty() || runs_on(compiled.target, architecture)) return;
  throw RowFailure(Status::compile_error, fmt::format("the kernel's file or options compile it for {0}, which {1} "
                                                      "cannot run; change that, name its PTX or source as "
                                                      "kernel.file, or inspect it with --arch {0}",
                                                      compiled.target, architecture));
}

}  // namespace warpsweep
