#include "backends/cuda/capture/cupti_api.h"

#include <stdexcept>

#include "backends/cuda/capture_support.h"

namespace warpsweep::cuda {
namespace {

SharedLibrary load_cupti() {
  const std::string name = "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  const char* const toolkits = std::getenv(cupti_folder_variable);
  try {
    return SharedLibrary(name);
  } catch (const std::runtime_error&) {
    if (!toolkits) throw;
    return SharedLibrary(std::filesystem::path(toolkits) / name);
  }
}

}  // namespace

const CuptiApi& cupti() {
  static const CuptiApi& loaded = *new CuptiApi{load_cupti()};
  return loaded;
}

void require(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    throw std::runtime_error("another profiler is at work in the program; turn it off");
  const char* meaning = "an unknown error";
  cupti().cuptiGetResultString(result, &meaning);
  throw std::runtime_error(std::string("CUPTI reported ") + meaning);
}

}  // namespace warpsweep::cuda
