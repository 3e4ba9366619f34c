#pragma once

#include <cuda.h>
#include <utility>

#include "backends/seam/shared_library.h"

namespace warpsweep::cuda {

// What the capture library asks of the program's driver.
struct CaptureDriver {
  SharedLibrary library{"libcuda.so.1"};
  WARPSWEEP_IMPORT(cuDriverGetVersion);
  WARPSWEEP_IMPORT(cuGetErrorString);
  WARPSWEEP_IMPORT(cuDeviceGetName);
  WARPSWEEP_IMPORT(cuDeviceGetAttribute);
  WARPSWEEP_IMPORT(cuCtxGetDevice);
  WARPSWEEP_IMPORT(cuCtxSynchronize);
  WARPSWEEP_IMPORT(cuCtxGetCurrent);
  WARPSWEEP_IMPORT(cuCtxSetCurrent);
  WARPSWEEP_IMPORT(cuCtxGetId);
  WARPSWEEP_IMPORT(cuModuleLoad);
  WARPSWEEP_IMPORT(cuModuleLoadData);
  WARPSWEEP_IMPORT(cuModuleGetFunction);
  WARPSWEEP_IMPORT(cuMemGetInfo);
  WARPSWEEP_IMPORT(cuMemAlloc);
  WARPSWEEP_IMPORT(cuMemFree);
  WARPSWEEP_IMPORT(cuMemHostAlloc);
  WARPSWEEP_IMPORT(cuMemFreeHost);
  WARPSWEEP_IMPORT(cuMemcpy);
  WARPSWEEP_IMPORT(cuCtxGetLimit);
  WARPSWEEP_IMPORT(cuEventCreate);
  WARPSWEEP_IMPORT(cuEventRecord);
  WARPSWEEP_IMPORT(cuEventQuery);
  WARPSWEEP_IMPORT(cuArray3DGetDescriptor);
  WARPSWEEP_IMPORT(cuMipmappedArrayGetLevel);
  WARPSWEEP_IMPORT(cuMemsetD8);
  WARPSWEEP_IMPORT(cuStreamCreate);
  WARPSWEEP_IMPORT(cuStreamDestroy);
  WARPSWEEP_IMPORT(cuStreamSynchronize);
  WARPSWEEP_IMPORT(cuMemcpyDtoHAsync);
  WARPSWEEP_IMPORT(cuLaunchKernelEx);
  WARPSWEEP_IMPORT(cuGraphClone);
  WARPSWEEP_IMPORT(cuGraphDestroy);
  WARPSWEEP_IMPORT(cuGraphExecUpdate);
  WARPSWEEP_IMPORT(cuGraphKernelNodeSetParams);
  WARPSWEEP_IMPORT(cuGraphExecKernelNodeSetParams);
  WARPSWEEP_IMPORT(cuStreamIsCapturing);
  WARPSWEEP_IMPORT(cuKernelGetFunction);
  WARPSWEEP_IMPORT(cuFuncGetModule);
  WARPSWEEP_IMPORT(cuFuncGetAttribute);
  WARPSWEEP_IMPORT(cuFuncSetAttribute);
  WARPSWEEP_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  WARPSWEEP_IMPORT(cuModuleGetGlobal);
  WARPSWEEP_IMPORT(cuPointerGetAttribute);
  WARPSWEEP_IMPORT(cuMemGetAddressRange);
  WARPSWEEP_IMPORT(cuMemcpyDtoH);
  WARPSWEEP_IMPORT(cuMemcpyHtoD);
  WARPSWEEP_IMPORT(cuMemcpy3D);
  WARPSWEEP_IMPORT(cuMemsetD2D8);
  WARPSWEEP_IMPORT(cuMemsetD2D16);
  WARPSWEEP_IMPORT(cuMemsetD2D32);
  WARPSWEEP_IMPORT(cuLaunchKernel);
  WARPSWEEP_IMPORT(cuGraphGetNodes);
  WARPSWEEP_IMPORT(cuGraphNodeGetType);
  WARPSWEEP_IMPORT(cuGraphKernelNodeGetParams);
  WARPSWEEP_IMPORT(cuGraphKernelNodeGetAttribute);
  WARPSWEEP_IMPORT(cuGraphMemsetNodeGetParams);
  WARPSWEEP_IMPORT(cuGraphMemcpyNodeGetParams);
  WARPSWEEP_IMPORT(cuGraphChildGraphNodeGetGraph);

  // These came with CUDA 12.3 to 12.5, and are null in an older driver.
  WARPSWEEP_IMPORT_IF_ANY(cuFuncGetName);
  WARPSWEEP_IMPORT_IF_ANY(cuFuncGetParamInfo);
  WARPSWEEP_IMPORT_IF_ANY(cuKernelGetLibrary);
  WARPSWEEP_IMPORT_IF_ANY(cuGraphGetEdges_v2);
};

const CaptureDriver& driver();  // Throws where it is too old.

// Set while a thread makes calls for the library, which are not followed.
inline thread_local bool is_own_call = false;

// Sets that for as long as it lasts.
struct OwnCalls {
  OwnCalls() = default;
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { is_own_call = is_nested; }

  const bool is_nested = std::exchange(is_own_call, true);
};

// Of the current context. A new one may get the handle of an old one, but not its id.
unsigned long long context_id();

// Throws a capture::Refusal.
void require(CUresult result);

}  // namespace warpsweep::cuda
