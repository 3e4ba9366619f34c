#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <map>

#include "backends/cuda/compile_hints.h"
#include "backends/cuda/cuda_driver.h"
#include "backends/cuda/nvrtc_api.h"
#include "backends/cuda/standard_headers.h"
#include "backends/seam/build_log.h"
#include "base/embedded.h"
#include "base/text.h"
#include "ptx/declarations.h"

namespace warpsweep::cuda {
namespace {

class NvrtcProgram : public Handle {
 public:
  explicit NvrtcProgram(const Program& program) {
    std::vector<std::string> names;
    std::vector<std::string> headers;
    for (const EmbeddedFile& file : embedded_files()) {
      if (!file.path.starts_with("kernels/warpsweep/")) continue;
      names.emplace_back(file.path.substr(file.path.find('/') + 1));
      headers.emplace_back(file.text);
    }
    require(nvrtc().nvrtcCreateProgram(&handle_, program.text.c_str(), program.file_name.c_str(),
                                       static_cast<int>(names.size()), c_strings(headers).data(),
                                       c_strings(names).data()));
    for (const std::string& name : program.instantiations)
      require(nvrtc().nvrtcAddNameExpression(handle_, name.c_str()));
  }
  ~NvrtcProgram() override { nvrtc().nvrtcDestroyProgram(&handle_); }

  std::string compile(const std::vector<std::string>& options) {
    const nvrtcResult result =
        nvrtc().nvrtcCompileProgram(handle_, static_cast<int>(options.size()), c_strings(options).data());
    std::string log = text(nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog);
    if (result != NVRTC_SUCCESS)
      fail_build(log.empty() ? nvrtc().nvrtcGetErrorString(result) : log, compile_hints(log));
    return log;
  }

  std::string cubin() const { return bytes(nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN); }
  std::string ptx() const { return text(nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX); }

  std::string symbol_of(const std::string& instantiation) const {
    const char* symbol = "";
    require(nvrtc().nvrtcGetLoweredName(handle_, instantiation.c_str(), &symbol));
    return symbol;
  }

 private:
  using SizeGetter = nvrtcResult (*)(nvrtcProgram, std::size_t*);
  using Getter = nvrtcResult (*)(nvrtcProgram, char*);

  static void require(nvrtcResult result) {
    if (result != NVRTC_SUCCESS) fail_build(nvrtc().nvrtcGetErrorString(result));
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

  nvrtcProgram handle_ = nullptr;
};

std::vector<std::string> nvrtc_options(const Program& program, const DeviceInfo& target) {
  std::vector<std::string> options{"-arch=" + target.architecture, "--ptxas-options=-v"};
  // Its cache would start the driver, and a hit would empty the log of registers.
  if (nvrtc().version() >= std::pair{12, 9}) options.emplace_back("--no-cache");
  for (const std::string& folder : program.include_dirs) options.push_back("-I" + folder);
  options.insert(options.end(), program.options.begin(), program.options.end());
  options.push_back("-I" + unpack_standard_headers().string());
  const std::filesystem::path toolkit = nvrtc().library.folder().parent_path();
  options.push_back("-I" + (toolkit / "include").string());
  options.push_back("-I" + (toolkit / "include/cccl").string());
  return options;
}

// "blur::tiled" for the symbol of "void blur::tiled(float*, int)".
std::string source_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  std::string name = boost::core::demangle(symbol.c_str());
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  if (const std::size_t at = name.find(unnamed); at != std::string::npos) name.erase(at, unnamed.size());
  return name.substr(0, name.find('('));
}

Parameter parameter_from(const ptx::Parameter& declared) {
  const auto bytes = static_cast<std::int64_t>(declared.bytes);
  if (declared.is_aggregate) return {.type_name = fmt::format("a struct or vector of {} bytes", bytes), .bytes = bytes};
  if (declared.is_float) return {.type_name = bytes == 8 ? "double" : "float", .bytes = bytes, .is_float = true};
  if (bytes == 8)
    return {
        .kind = Parameter::Kind::word, .type_name = "a pointer or a 64-bit integer", .bytes = bytes, .is_float = false};
  return {.type_name = fmt::format("a {}-bit integer", bytes * 8), .bytes = bytes, .is_float = false};
}

}  // namespace

CompiledProgram compile(const Program& program, const DeviceInfo& target) {
  NvrtcProgram source(program);
  const std::string log = source.compile(nvrtc_options(program, target));
  CompiledProgram compiled{source.cubin(), source.ptx()};
  std::map<std::string, std::string> names;
  for (const std::string& name : program.instantiations) names[source.symbol_of(name)] = name;

  const ptx::Declarations declarations = ptx::read_declarations(compiled.ptx);
  for (const ptx::Kernel& declared : declarations.kernels) {
    CompiledKernel kernel{.name = names.contains(declared.name) ? names[declared.name] : source_name(declared.name),
                          .symbol = declared.name,
                          .max_threads = declared.max_threads,
                          .required_work_group = declared.required_shape};
    for (const ptx::Parameter& parameter : declared.parameters) kernel.parameters.push_back(parameter_from(parameter));
    compiled.kernels.push_back(std::move(kernel));
  }
  for (const ptx::Constant& constant : declarations.constants)
    compiled.constants.push_back({constant.name, static_cast<std::int64_t>(constant.bytes)});
  add_ptxas_resources(compiled, log);
  return compiled;
}

}  // namespace warpsweep::cuda
