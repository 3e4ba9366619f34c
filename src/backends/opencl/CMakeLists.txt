add_module(backends/opencl backends_seam OpenCL::OpenCL)
