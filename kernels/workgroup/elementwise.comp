// The twin of elementwise.cl.
#version 450
#include "images.glsl"

// Threads past the image repeat its last point. Under NVIDIA's Vulkan driver, that costs less than a branch.
uint point() { return min(gl_GlobalInvocationID.y, n - 1) * n + min(gl_GlobalInvocationID.x, n - 1); }

void copy() {
  const uint i = point();
  result[i] = a[i];
}

void add() {
  const uint i = point();
  result[i] = a[i] + b[i];
}
