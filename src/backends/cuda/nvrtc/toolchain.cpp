#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backends/cuda/headers.h"
#include "backends/cuda/nvrtc/api.h"
#include "backends/cuda/nvrtc/hints.h"
#include "backends/cuda/nvrtc/precompiled.h"
#include "backends/cuda/ptx_program.h"
#include "backends/cuda/toolchains.h"
#include "backends/seam/build_log.h"
#include "base/embedded.h"
#include "base/handle.h"
#include "base/scratch_folder.h"
#include "base/text.h"

namespace warpsweep::cuda {
namespace {

class NvrtcProgram : public Handle {
 public:
  NvrtcProgram(const NvrtcApi& api, const Program& program) : api_(api) {
    std::vector<std::string> names;
    std::vector<std::string> headers;
    for (const EmbeddedFile& file : embedded_files()) {
      if (!file.path.starts_with("kernels/warpsweep/")) continue;
      names.emplace_back(file.path.substr(file.path.find('/') + 1));
      headers.emplace_back(file.text);
    }
    require(api_.nvrtcCreateProgram(&handle_, program.text.c_str(), program.file_name.c_str(),
                                    static_cast<int>(names.size()), c_strings(headers).data(),
                                    c_strings(names).data()));
    for (const std::string& name : program.instantiations) require(api_.nvrtcAddNameExpression(handle_, name.c_str()));
  }
  ~NvrtcProgram() override { api_.nvrtcDestroyProgram(&handle_); }

  std::string compile(const std::vector<std::string>& options) {
    const nvrtcResult result =
        api_.nvrtcCompileProgram(handle_, static_cast<int>(options.size()), c_strings(options).data());
    std::string log = text(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
    if (result == NVRTC_SUCCESS) return log;
    if (log.empty()) require(result);
    const std::string hint = compile_hint(log);
    fail_build(log, hint.empty() ? stage_reached(log) : BuildStage::unsupported, hint);
  }

  std::string cubin() const { return bytes(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN); }
  std::string ptx() const { return text(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX); }

  std::string symbol_of(const std::string& instantiation) const {
    const char* symbol = "";
    require(api_.nvrtcGetLoweredName(handle_, instantiation.c_str(), &symbol));
    return symbol;
  }

 private:
  using SizeGetter = nvrtcResult (*)(nvrtcProgram, std::size_t*);
  using Getter = nvrtcResult (*)(nvrtcProgram, char*);

  void require(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS) fail_build(api_.nvrtcGetErrorString(result), BuildStage::starting);
  }

  std::string bytes(SizeGetter get_size, Getter get) const {
    std::size_t size = 0;
    require(get_size(handle_, &size));
    std::string content(size, '\0');
    require(get(handle_, content.data()));
    return content;
  }

  std::string text(SizeGetter get_size, Getter get) const {
    std::string content = bytes(get_size, get);
    std::erase(content, '\0');  // A log has them between its parts too.
    return content;
  }

  const NvrtcApi& api_;
  nvrtcProgram handle_ = nullptr;
};

std::vector<std::string> nvrtc_options(const NvrtcApi& api, const Program& program, const DeviceInfo& target) {
  std::vector<std::string> options{"-arch=" + target.architecture, "--ptxas-options=-v", "-lineinfo"};
  // Its cache would start the driver, and a hit would empty the log of registers.
  if (const CompilerFacts facts = api.facts(); std::pair{facts.major, facts.minor} >= std::pair{12, 9})
    options.emplace_back("--no-cache");
  for (const std::string& folder : program.include_dirs) options.push_back("-I" + folder);
  options.insert(options.end(), program.options.begin(), program.options.end());
  std::vector<std::filesystem::path> folders = api.include_folders();
  folders.insert(folders.begin(), standard_header_folder());
  // The libraries ask which of the host's headers exist, so none that is missing may get a wrapper.
  std::vector<std::string> present;
  std::ranges::copy_if(program.library_headers, std::back_inserter(present), [&](const std::string& name) {
    std::error_code ignored;
    return std::ranges::any_of(folders,
                               [&](const std::filesystem::path& folder) { return exists(folder / name, ignored); });
  });
  folders.insert(folders.begin(), macro_hiding_folder(present, program.hidden_macros));
  for (const std::filesystem::path& folder : folders) options.push_back("-I" + folder.string());
  return options;
}

// Only the process that made a precompiled header can use it. The pool removes the folder when its workers end.
Program with_precompiled_libraries(Program program, const NvrtcApi& api, const std::string& scratch_prefix) {
  std::vector<std::filesystem::path> folders = api.include_folders();
  folders.push_back(standard_header_folder());
  const std::string includes = precompilable_includes(program, folders);
  if (const CompilerFacts facts = api.facts();
      includes.empty() || std::pair{facts.major, facts.minor} < std::pair{12, 8})
    return program;
  static const ScratchFolder folder(scratch_prefix);
  program.text.insert(0, includes + "#pragma nv_hdrstop\n");
  program.options.insert(program.options.end(),
                         {"--pch", "--pch-messages=false", "--pch-dir=" + folder.path().string()});
  return program;
}

CompiledProgram compile_with_nvrtc(const Program& original, const DeviceInfo& target,
                                   const std::string& scratch_prefix) {
  const NvrtcApi& api = nvrtc_for(target);
  const Program program = with_precompiled_libraries(original, api, scratch_prefix);
  NvrtcProgram source(api, program);
  const std::string log = source.compile(nvrtc_options(api, program, target));
  std::map<std::string, std::string> names;
  for (const std::string& name : program.instantiations) names[source.symbol_of(name)] = name;
  return describe_program(source.cubin(), source.ptx(), log, names);
}

}  // namespace

Toolchain nvrtc_toolchain() {
  return {.name = "nvrtc",
          .is_selectable = true,
          .serves = is_nvidia,
          .identify = [](const DeviceInfo& target) { return nvrtc_for(target).facts().title(); },
          .compile = compile_with_nvrtc};
}

}  // namespace warpsweep::cuda
