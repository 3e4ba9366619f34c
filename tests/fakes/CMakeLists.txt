# Stand-ins for the drivers of cards that the test machine lacks. tests/test_other_machines.py loads them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)

add_library(fake_opencl SHARED opencl.cpp)
target_link_libraries(fake_opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

if(WARPSWEEP_CUDA AND CUDAToolkit_FOUND)
  add_library(fake_cuda SHARED cuda.cpp)
  set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  target_include_directories(fake_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

# Those for users' programs. tests/test_capture_on_a_fake_card.py loads them.
if(TARGET warpsweep_cuda)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/for_programs)
  add_library(fake_cuda_for_programs SHARED for_programs/memory.cpp for_programs/kernels.cpp)
  set_target_properties(fake_cuda_for_programs PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  target_include_directories(fake_cuda_for_programs SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
  target_link_libraries(fake_cuda_for_programs PRIVATE capture ${CMAKE_DL_LIBS})
  add_library(fake_cupti SHARED for_programs/cupti.cpp)
  set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION ${CUDAToolkit_VERSION_MAJOR})
  target_link_libraries(fake_cupti PRIVATE fake_cuda_for_programs)
endif()
