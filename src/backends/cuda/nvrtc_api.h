#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include "backends/seam/shared_library.h"

namespace warpsweep::cuda {

struct NvrtcApi {
  SharedLibrary library{"libnvrtc.so." + std::to_string(CUDA_VERSION / 1000)};
  WARPSWEEP_IMPORT(nvrtcVersion);
  WARPSWEEP_IMPORT(nvrtcGetErrorString);
  WARPSWEEP_IMPORT(nvrtcCreateProgram);
  WARPSWEEP_IMPORT(nvrtcDestroyProgram);
  WARPSWEEP_IMPORT(nvrtcAddNameExpression);
  WARPSWEEP_IMPORT(nvrtcGetLoweredName);
  WARPSWEEP_IMPORT(nvrtcCompileProgram);
  WARPSWEEP_IMPORT(nvrtcGetProgramLogSize);
  WARPSWEEP_IMPORT(nvrtcGetProgramLog);
  WARPSWEEP_IMPORT(nvrtcGetCUBINSize);
  WARPSWEEP_IMPORT(nvrtcGetCUBIN);
  WARPSWEEP_IMPORT(nvrtcGetPTXSize);
  WARPSWEEP_IMPORT(nvrtcGetPTX);

  std::pair<int, int> version() const {
    std::pair<int, int> number;
    nvrtcVersion(&number.first, &number.second);
    return number;
  }
};

// Throws NoDeviceError.
inline const NvrtcApi& nvrtc() {
  static const NvrtcApi loaded;
  return loaded;
}

}  // namespace warpsweep::cuda
