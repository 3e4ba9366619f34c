add_module(backends/cuda backends_seam ptx)
if(WARPSWEEP_CUDA AND CUDAToolkit_FOUND)
  # Only its headers: the libraries are loaded at run time, so the program starts without them.
  file(GLOB parts CONFIGURE_DEPENDS nvrtc/*.cpp runtime/*.cpp)
  target_include_directories(backends_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
else()
  set(parts no_toolkit/stand_ins.cpp)
endif()
target_sources(backends_cuda PRIVATE ${parts})
