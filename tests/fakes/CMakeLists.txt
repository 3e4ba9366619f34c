# Stand-ins for the drivers of cards that the test machine lacks. tests/test_other_machines.py loads them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)

add_library(fake_opencl SHARED opencl.cpp)
target_link_libraries(fake_opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

if(WARPSWEEP_CUDA AND CUDAToolkit_FOUND)
  add_library(fake_cuda SHARED cuda.cpp)
  set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  target_include_directories(fake_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
