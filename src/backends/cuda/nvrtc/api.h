#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include "backends/cuda/toolkit.h"
#include "backends/seam/shared_library.h"

namespace warpsweep::cuda {

struct NvrtcApi {
  SharedLibrary library;
  WARPSWEEP_IMPORT(nvrtcVersion);
  WARPSWEEP_IMPORT(nvrtcGetNumSupportedArchs);
  WARPSWEEP_IMPORT(nvrtcGetSupportedArchs);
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

  CompilerFacts facts() const;
  std::vector<std::filesystem::path> include_folders() const;  // The toolkit's.
};

// The first installed version that suits the card and its driver. Throws NoDeviceError.
const NvrtcApi& nvrtc_for(const DeviceInfo& target);

void preload_nvrtc();

}  // namespace warpsweep::cuda
