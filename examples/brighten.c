// An OpenCL program to try `warpsweep tune` on. Its groups are columns, which suits neither a card nor a CPU.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1024, PIXELS = SIDE * SIDE, LAUNCHES = 20 };

static const char* source =
    "kernel void brighten(global float* out, global const float* in, int side) {\n"
    "  const int x = get_global_id(0), y = get_global_id(1);\n"
    "  if (x < side && y < side) out[y * side + x] = 0.75f * in[y * side + x] + 0.25f;\n"
    "}\n";

static void check(cl_int status, const char* step) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with OpenCL's error %d\n", step, status);
  exit(1);
}

// A GPU if there is one.
static cl_device_id find_device(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  check(clGetPlatformIDs(16, platforms, &count), "finding a driver");
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_device_id device = NULL;
  for (int type = 0; type < 2; ++type) {
    for (cl_uint i = 0; i < count && i < 16; ++i) {
      if (clGetDeviceIDs(platforms[i], types[type], 1, &device, NULL) == CL_SUCCESS) return device;
    }
  }
  check(CL_DEVICE_NOT_FOUND, "finding a device");
  return NULL;
}

int main(void) {
  static float image[PIXELS];
  for (int i = 0; i < PIXELS; ++i) image[i] = (float)(i % 251) / 251;

  cl_int status = CL_SUCCESS;
  cl_device_id device = find_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "opening the device");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "compiling");
  cl_kernel kernel = clCreateKernel(program, "brighten", NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof image, NULL, NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof image, image, NULL);
  const cl_int side = SIDE;
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), &in);
  clSetKernelArg(kernel, 2, sizeof side, &side);

  const size_t threads[] = {SIDE, SIDE};
  const size_t shape[] = {1, 32};
  for (int i = 0; i < LAUNCHES; ++i)
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, threads, shape, 0, NULL, NULL), "launching");
  check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof image, image, 0, NULL, NULL), "reading the image");

  double sum = 0;
  for (int i = 0; i < PIXELS; ++i) sum += image[i];
  printf("mean brightness %.6f\n", sum / PIXELS);
  return 0;
}
