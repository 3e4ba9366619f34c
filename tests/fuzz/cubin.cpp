#include "backends/cuda/toolchains.h"
#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  try {
    require(cuda::cubin_toolchain().compile({.text = std::string(bytes)}, {}, {}).binary == bytes);
  } catch (const BuildFailure& failure) {
    require(failure.status == Status::compile_error);
  }
}
