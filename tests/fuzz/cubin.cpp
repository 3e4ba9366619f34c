#include "backends/cuda/cubin_editing.h"
#include "backends/cuda/toolchains.h"
#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  try {
    const CompiledProgram program = cuda::cubin_toolchain().compile({.text = std::string(bytes)}, {}, {});
    require(program.binary == bytes);
    for (const CompiledKernel& each : program.kernels) {
      const MachineKernel kernel = cuda::kernel_to_edit(program.binary, each.symbol);
      cuda::with_edit(program.binary, {each.symbol, kernel.code + std::string(128, '\0'), {{16, 32}}, 64, 64});
    }
  } catch (const BuildFailure& failure) {
    require(failure.status == Status::compile_error);
  } catch (const RowFailure& failure) {
    require(failure.status == Status::skipped);
  }
}
