add_module(backends/cuda backends_seam ptx)
if(WARPSWEEP_CUDA AND CUDAToolkit_FOUND)
  # Only its headers: the libraries are loaded at run time, so the program starts without them.
  file(GLOB parts CONFIGURE_DEPENDS nvrtc/*.cpp runtime/*.cpp)
  target_include_directories(backends_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
else()
  set(parts no_toolkit/stand_ins.cpp)
endif()
target_sources(backends_cuda PRIVATE ${parts})

find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(WARPSWEEP_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5 AND CUPTI_INCLUDE_DIR)
  # It compiles the files that it needs of the modules below, which link to libraries that a program may lack.
  add_capture_library(backends/cuda/capture capture Boost::headers ${CMAKE_DL_LIBS})
  target_sources(warpsweep_cuda PRIVATE cubin.cpp cupti_library.cpp ../seam/shared_library.cpp)
  target_include_directories(warpsweep_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
  target_compile_definitions(backends_cuda PRIVATE WARPSWEEP_CAPTURES_CUDA)
endif()
