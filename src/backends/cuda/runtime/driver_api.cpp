#include "backends/cuda/runtime/driver_api.h"

#include <fmt/format.h>

#include "backends/seam/device.h"

namespace warpsweep::cuda {

const DriverApi& api() {
  static const DriverApi loaded;
  return loaded;
}

int driver_version() {
  int version = 0;
  check(api().cuDriverGetVersion(&version), "cuDriverGetVersion");
  return version;
}

void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const char* meaning = nullptr;
  api().cuGetErrorName(result, &name);
  api().cuGetErrorString(result, &meaning);
  const std::string message = fmt::format("{} ({} from {})", meaning ? meaning : "unknown error",
                                          name ? name : fmt::to_string(static_cast<int>(result)), call);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory(message);
  if (result == CUDA_ERROR_LAUNCH_TIMEOUT) {
    throw RowFailure(
        Status::timeout,
        "the display's watchdog stopped the kernel, whatever --timeout allows; give it less work, or use a "
        "card without a display");
  }
  const bool is_refusal = result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES || result == CUDA_ERROR_INVALID_VALUE ||
                          result == CUDA_ERROR_NOT_SUPPORTED || result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE ||
                          result == CUDA_ERROR_INVALID_CLUSTER_SIZE;
  throw RowFailure(is_refusal ? Status::skipped : Status::fault, message);
}

}  // namespace warpsweep::cuda
