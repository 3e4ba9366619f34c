#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "backends/cuda/ptx_program.h"
#include "backends/cuda/toolchains.h"
#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "base/tool.h"

namespace warpsweep::cuda {
namespace {

CompiledProgram assemble(const Program& program, const DeviceInfo& target, const std::string& scratch_prefix) {
  const std::string ptxas = require_tool("ptxas");
  const ScratchFolder folder(scratch_prefix);
  const std::string source = folder.write("kernel.ptx", program.text);
  // Code for "sm_90a" cannot be assembled for plain sm_90.
  const std::string written_for = word_after("\n.target ", program.text);
  const std::string architecture = written_for.starts_with(target.architecture) ? written_for : target.architecture;
  std::vector<std::string> command{ptxas, source, "-v", "-arch=" + architecture, "-o", folder.path() / "binary"};
  for (const std::string& options : program.options) {
    for (const std::string& word : split(options, ' ')) {
      if (!word.empty()) command.push_back(word);
    }
  }
  const ToolResult result = run_tool(command);
  if (!result.succeeded) fail_build(boost::replace_all_copy(result.output, source, program.file_name));
  return describe_program(folder.read("binary"), program.text, result.output);
}

}  // namespace

Toolchain ptxas_toolchain() {
  return {.name = "ptxas",
          .compiled_ending = ".ptx",
          .serves = is_nvidia,
          .identify =
              [](const DeviceInfo& /*target*/) {
                const std::string ptxas = require_tool("ptxas");
                return fmt::format("{} {}", ptxas, change_stamp(ptxas));
              },
          .compile = assemble};
}

}  // namespace warpsweep::cuda
