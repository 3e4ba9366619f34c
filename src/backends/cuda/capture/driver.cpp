#include "backends/cuda/capture/driver.h"

#include "capture/held_launch.h"

namespace warpsweep::cuda {

// Like all the library's state it is never destroyed, since a program may launch while it exits.
const CaptureDriver& driver() {
  static const CaptureDriver& loaded = *new CaptureDriver;
  return loaded;
}

unsigned long long context_id() {
  unsigned long long id = 0;
  driver().cuCtxGetId(nullptr, &id);
  return id;
}

void require(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* meaning = "an unknown error";
  driver().cuGetErrorString(result, &meaning);
  throw capture::Refusal(std::string("the driver reported: ") + meaning);
}

}  // namespace warpsweep::cuda
