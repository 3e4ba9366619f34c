#include "backends/cuda/capture/rewriting.h"

#include <future>

#include "backends/cuda/capture/idle_device.h"
#include "backends/cuda/capture/launch.h"
#include "backends/cuda/capture/own_kernels.h"

namespace warpsweep::cuda {
namespace {

bool prove(CUcontext context) {
  is_own_call = true;
  require(driver().cuCtxSetCurrent(context));
  const OwnKernels& own = own_kernels();
  CUlaunchConfig config{1, 1, 1, 1, 1, 1};
  require(driver().cuStreamCreate(&config.hStream, CU_STREAM_NON_BLOCKING));
  bool holds = true;
  for (const unsigned turn : {1U, 2U}) {
    const std::array<unsigned, 3> wanted{32 * turn, 2 + turn, 1024 * turn};
    std::array<unsigned, 3> seen{};
    proving_with = geometry_of({wanted[1], 1, 1}, {wanted[0], 1, 1}, wanted[2]);
    require(turn == 1 ? driver().cuLaunchKernel(own.report, 1, 1, 1, 1, 1, 1, 0, config.hStream, nullptr, nullptr)
                      : driver().cuLaunchKernelEx(&config, own.report, nullptr, nullptr));
    proving_with.reset();
    require(driver().cuMemcpyDtoHAsync(seen.data(), own.sizes, sizeof seen, config.hStream));
    require(driver().cuStreamSynchronize(config.hStream));
    holds &= seen == wanted;
  }
  driver().cuStreamDestroy(config.hStream);
  return holds;
}

}  // namespace

void rewrite(const CUpti_CallbackData& call, const capture::Geometry& geometry) {
  void* const parameters = const_cast<void*>(call.functionParams);
  if (!std::string_view(call.functionName).starts_with("cuLaunchKernelEx"))
    return set_geometry(*static_cast<cuLaunchKernel_params*>(parameters), geometry);
  thread_local CUlaunchConfig copy;  // The program may use its own again.
  auto& given = *static_cast<cuLaunchKernelEx_params*>(parameters);
  copy = *given.config;
  set_geometry(copy, geometry);
  given.config = &copy;
}

bool rewriting_works() {
  static std::atomic<bool> is_known = false;
  if (!is_known && capturing_streams > 0) return false;
  is_known = true;
  static const bool works = [] {
    std::string failure = "this driver ignores the change";
    try {
      CUcontext context = nullptr;
      require(driver().cuCtxGetCurrent(&context));
      // On another thread, since this one is within a callback.
      if (std::async(std::launch::async, prove, context).get()) return true;
    } catch (const std::exception& error) {
      failure = error.what();
    }
    capture::report_problem("CUDA's launches cannot be changed, so they ran as the program made them: " + failure);
    return false;
  }();
  return works;
}

}  // namespace warpsweep::cuda
