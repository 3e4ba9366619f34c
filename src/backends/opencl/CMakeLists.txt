add_module(backends/opencl backends_seam OpenCL::OpenCL)

# It calls OpenCL only through the loader's table, so it links to no loader.
add_capture_library(backends/opencl/capture capture)
target_include_directories(warpsweep_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
