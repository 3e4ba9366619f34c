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
function(add_card_for_programs folder major)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/${folder})
  add_library(fake_cuda_${major} SHARED for_programs/memory.cpp for_programs/kernels.cpp)
  set_target_properties(fake_cuda_${major} PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  target_compile_definitions(fake_cuda_${major} PRIVATE PLAYED_VERSION=${major}000)
  target_include_directories(fake_cuda_${major} SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
  target_link_libraries(fake_cuda_${major} PRIVATE capture ${CMAKE_DL_LIBS})
  add_library(fake_cupti_${major} SHARED for_programs/cupti.cpp)
  set_target_properties(fake_cupti_${major} PROPERTIES OUTPUT_NAME cupti SOVERSION ${major})
  target_link_libraries(fake_cupti_${major} PRIVATE fake_cuda_${major})
endfunction()

if(TARGET warpsweep_cuda)
  add_card_for_programs(for_programs 13)
  add_card_for_programs(for_programs/driver_525 12)
endif()
