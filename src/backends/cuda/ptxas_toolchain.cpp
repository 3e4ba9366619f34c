#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <mutex>

#include "backends/cuda/ptx_program.h"
#include "backends/cuda/toolchains.h"
#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "base/tool.h"

namespace warpsweep::cuda {
namespace {

// Asked once for each copy, not for each compile. The explainer assembles on several threads.
CompilerFacts facts_of_ptxas(const std::string& ptxas) {
  static std::mutex mutex;
  static std::map<std::string, CompilerFacts> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(ptxas)) known[ptxas] = CompilerFacts::of_program(ptxas);
  return known.at(ptxas);
}

CompiledProgram assemble_with(const std::string& ptxas, const Program& program, const DeviceInfo& target,
                              const std::string& scratch_prefix) {
  const CompilerFacts facts = facts_of_ptxas(ptxas);
  facts.require_fit(target);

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
  if (result.succeeded) return describe_program(folder.read("binary"), program.text, result.output);
  if (mentions(result.output, {"Unsupported .version"})) {
    throw NoDeviceError(
        fmt::format("{} is too old for the PTX of {}; install a newer CUDA Toolkit", facts.title(), program.file_name));
  }
  if (mentions(result.output, {"'" + architecture + "' is not defined"})) {
    throw NoDeviceError(
        fmt::format("{} cannot assemble for {}; install a CUDA Toolkit that knows it", facts.title(), architecture));
  }
  fail_build(boost::replace_all_copy(result.output, source, program.file_name));
}

CompiledProgram assemble(const Program& program, const DeviceInfo& target, const std::string& scratch_prefix) {
  return with_first_that_fits(
      "ptxas", [&](const std::string& ptxas) { return assemble_with(ptxas, program, target, scratch_prefix); });
}

}  // namespace

Toolchain ptxas_toolchain() {
  return {.name = "ptxas",
          .compiled_ending = ".ptx",
          .serves = is_nvidia,
          .identify =
              [](const DeviceInfo& /*target*/) {
                std::string all;
                for (const std::string& ptxas : require_copies("ptxas")) all += ptxas + " " + change_stamp(ptxas) + " ";
                return all;
              },
          .compile = assemble};
}

}  // namespace warpsweep::cuda
