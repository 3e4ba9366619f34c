// The twin of reference.cl.
#version 450
#include "images.glsl"

#define FOR_EACH_POINT for (uint y = gl_WorkGroupID.x, x = gl_LocalInvocationID.x, i = y * n + x; x < n; x += gl_WorkGroupSize.x, i += gl_WorkGroupSize.x)

void copy() { FOR_EACH_POINT result[i] = a[i]; }
void add() { FOR_EACH_POINT result[i] = a[i] + b[i]; }
void transpose_image() { FOR_EACH_POINT result[i] = a[x * n + y]; }

void stencil() {
  FOR_EACH_POINT result[i] = 0.2 * (a[i] + a[i - uint(x != 0)] + a[i + uint(x != n - 1)] + a[i - uint(y != 0) * n] + a[i + uint(y != n - 1) * n]);
}
