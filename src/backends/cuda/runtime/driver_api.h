#pragma once

#include <cuda.h>

#include "backends/seam/shared_library.h"

namespace warpsweep::cuda {

struct DriverApi {
  SharedLibrary library{"libcuda.so.1"};
  WARPSWEEP_IMPORT(cuInit);
  WARPSWEEP_IMPORT(cuDriverGetVersion);
  WARPSWEEP_IMPORT(cuGetErrorName);
  WARPSWEEP_IMPORT(cuGetErrorString);
  WARPSWEEP_IMPORT(cuDeviceGetCount);
  WARPSWEEP_IMPORT(cuDeviceGet);
  WARPSWEEP_IMPORT(cuDeviceGetName);
  WARPSWEEP_IMPORT(cuDeviceGetUuid_v2);
  WARPSWEEP_IMPORT(cuDeviceGetAttribute);
  WARPSWEEP_IMPORT(cuDeviceTotalMem);
  WARPSWEEP_IMPORT(cuDevicePrimaryCtxRetain);
  WARPSWEEP_IMPORT(cuCtxSetCurrent);
  WARPSWEEP_IMPORT(cuCtxGetCurrent);
  WARPSWEEP_IMPORT(cuMemAlloc);
  WARPSWEEP_IMPORT(cuMemAllocManaged);
  WARPSWEEP_IMPORT(cuMemHostAlloc);
  WARPSWEEP_IMPORT(cuMemFree);
  WARPSWEEP_IMPORT(cuMemFreeHost);
  WARPSWEEP_IMPORT(cuMemcpyAsync);
  WARPSWEEP_IMPORT(cuMemcpy3DAsync);
  WARPSWEEP_IMPORT(cuArray3DCreate);
  WARPSWEEP_IMPORT(cuArrayDestroy);
  WARPSWEEP_IMPORT(cuTexObjectCreate);
  WARPSWEEP_IMPORT(cuTexObjectDestroy);
  WARPSWEEP_IMPORT(cuSurfObjectCreate);
  WARPSWEEP_IMPORT(cuSurfObjectDestroy);
  WARPSWEEP_IMPORT(cuModuleLoadData);
  WARPSWEEP_IMPORT(cuModuleUnload);
  WARPSWEEP_IMPORT(cuModuleGetFunction);
  WARPSWEEP_IMPORT(cuModuleGetGlobal);
  WARPSWEEP_IMPORT(cuFuncSetAttribute);
  WARPSWEEP_IMPORT(cuLaunchKernel);
  WARPSWEEP_IMPORT(cuStreamCreate);
  WARPSWEEP_IMPORT(cuStreamDestroy);
  WARPSWEEP_IMPORT(cuStreamSynchronize);
  WARPSWEEP_IMPORT(cuStreamWaitEvent);
  WARPSWEEP_IMPORT(cuEventCreate);
  WARPSWEEP_IMPORT(cuEventDestroy);
  WARPSWEEP_IMPORT(cuEventRecord);
  WARPSWEEP_IMPORT(cuEventSynchronize);
  // By its first name: the one that newer headers choose would shut out drivers before CUDA 12.8.
  decltype(&::cuEventElapsedTime) event_elapsed_time =
      library.function<decltype(::cuEventElapsedTime)>("cuEventElapsedTime");
};

const DriverApi& api();  // Throws NoDeviceError.
int driver_version();    // 12040 for CUDA 12.4.

// Throws a RowFailure that names the call and its code.
void check(CUresult result, const char* call);

}  // namespace warpsweep::cuda
