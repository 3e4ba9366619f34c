#include "backends/cuda/capture/rewriting.h"

#include <future>

#include "backends/cuda/capture/idle_device.h"
#include "backends/cuda/capture/launch.h"
#include "backends/cuda/capture/own_kernels.h"

namespace warpsweep::cuda {
namespace {

bool prove(CUcontext context, bool swaps) {
  is_own_call = true;
  require(driver().cuCtxSetCurrent(context));
  const OwnKernels& own = own_kernels();
  CUlaunchConfig config{1, 1, 1, 1, 1, 1};
  require(driver().cuStreamCreate(&config.hStream, CU_STREAM_NON_BLOCKING));
  bool holds = true;
  for (const unsigned turn : {1U, 2U}) {
    const std::array<unsigned, 3> wanted{(swaps ? 96 : 32) * turn, 2 + turn, 1024 * turn};
    std::array<unsigned, 3> seen{};
    proving_with = {capture::geometry_of({wanted[1], 1, 1}, {wanted[0], 1, 1}, wanted[2]),
                    swaps ? own.report : nullptr};
    CUfunction named = swaps ? own.idle : own.report;
    require(turn == 1 ? driver().cuLaunchKernel(named, 1, 1, 1, 1, 1, 1, 0, config.hStream, nullptr, nullptr)
                      : driver().cuLaunchKernelEx(&config, named, nullptr, nullptr));
    proving_with.reset();
    require(driver().cuMemcpyDtoHAsync(seen.data(), own.sizes, sizeof seen, config.hStream));
    require(driver().cuStreamSynchronize(config.hStream));
    holds &= seen == wanted;
  }
  driver().cuStreamDestroy(config.hStream);
  return holds;
}

template <bool swaps>
bool is_proved() {
  static std::atomic<bool> is_known = false;
  if (!is_known && capturing_streams > 0) return false;
  is_known = true;
  static const bool works = [] {
    std::string failure = "this driver ignores the change";
    try {
      CUcontext context = nullptr;
      require(driver().cuCtxGetCurrent(&context));
      // On another thread, since this one is within a callback.
      if (std::async(std::launch::async, prove, context, swaps).get()) return true;
    } catch (const std::exception& error) {
      failure = error.what();
    }
    capture::report_problem((swaps ? "CUDA's kernels cannot be swapped, so other launch bounds need their edit: "
                                   : "CUDA's launches cannot be changed, so they ran as the program made them: ") +
                            failure);
    return false;
  }();
  return works;
}

}  // namespace

void rewrite(const CUpti_CallbackData& call, const Rewrite& wanted) {
  void* const parameters = const_cast<void*>(call.functionParams);
  if (!std::string_view(call.functionName).starts_with("cuLaunchKernelEx")) {
    auto& given = *static_cast<cuLaunchKernel_params*>(parameters);
    if (wanted.function) given.f = wanted.function;
    return set_geometry(given, wanted.geometry);
  }
  thread_local CUlaunchConfig copy;  // The program may use its own again.
  auto& given = *static_cast<cuLaunchKernelEx_params*>(parameters);
  if (wanted.function) given.f = wanted.function;
  copy = *given.config;
  set_geometry(copy, wanted.geometry);
  given.config = &copy;
}

bool rewriting_works() { return is_proved<false>(); }
bool swapping_works() { return is_proved<true>(); }

}  // namespace warpsweep::cuda
