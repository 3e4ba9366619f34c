#include "backends/cuda/capture/bounded_kernels.h"

#include "backends/cuda/capture/idle_device.h"

namespace warpsweep::cuda {
namespace {

CUfunction load_bounded(const std::filesystem::path& file, const std::string& symbol) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  int registers = 0;
  is_loading_bounded_kernel = true;
  // The last call makes a lazy driver load the code now.
  const bool is_loaded = driver().cuModuleLoad(&module, file.c_str()) == CUDA_SUCCESS &&
                         driver().cuModuleGetFunction(&function, module, symbol.c_str()) == CUDA_SUCCESS &&
                         driver().cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function) == CUDA_SUCCESS;
  is_loading_bounded_kernel = false;
  if (!is_loaded) capture::report_problem(file.string() + " cannot be loaded, so its kernel kept its own code");
  return is_loaded ? function : nullptr;
}

// The program may set these at any time.
bool copy_attributes(CUfunction from, CUfunction to) {
  return std::ranges::all_of(
      std::array{CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT},
      [&](CUfunction_attribute attribute) {
        int wanted = 0;
        int found = 0;
        return driver().cuFuncGetAttribute(&wanted, attribute, from) == CUDA_SUCCESS &&
               driver().cuFuncGetAttribute(&found, attribute, to) == CUDA_SUCCESS &&
               (found == wanted || driver().cuFuncSetAttribute(to, attribute, wanted) == CUDA_SUCCESS);
      });
}

}  // namespace

CUfunction function_for(const capture::Proposal& proposal, const ProgramKernel& kernel) {
  static auto& loaded = *new std::map<std::pair<unsigned long long, std::string>, CUfunction>;
  if (!proposal.bounds) return kernel.function;
  if (!proposal.bounds->binary) return nullptr;
  const std::pair key(context_id(), *proposal.bounds->binary);
  if (!loaded.contains(key)) {
    if (capturing_streams > 0) return nullptr;
    loaded[key] = load_bounded(std::filesystem::path(capture::orders().home) / key.second, kernel.outline.symbol);
  }
  CUfunction function = loaded.at(key);
  return function && copy_attributes(kernel.function, function) ? function : nullptr;
}

}  // namespace warpsweep::cuda
