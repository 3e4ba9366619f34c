// Just enough of OpenCL for the tests' C programs, whose kernel is `work` in kernel.cl.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

static void check(cl_int status) {
  if (status != CL_SUCCESS) exit(1);
}

static void start(const char* options) {
  static char text[8192];
  const char* source = text;
  check(fread(text, 1, sizeof text - 1, fopen("kernel.cl", "rb")) == 0);
  cl_platform_id platforms[8];
  cl_uint count = 0;
  cl_device_id device = NULL;
  const cl_device_type kind =
      getenv("HOST_DEVICE") && *getenv("HOST_DEVICE") == 'g' ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
  check(clGetPlatformIDs(8, platforms, &count));
  for (cl_uint i = 0; i < count && !device; ++i) clGetDeviceIDs(platforms[i], kind, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  const cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  kernel = clCreateKernel(program, "work", NULL);
}

static cl_mem argument(cl_uint index, void* data, size_t bytes) {
  const cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, NULL);
  check(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
  return buffer;
}
