// The twin of elementwise.cl.
#version 450
#include "images.glsl"

void copy() {
  const uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, i = y * n + x;
  if (x < n && y < n) result[i] = a[i];
}

void add() {
  const uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, i = y * n + x;
  if (x < n && y < n) result[i] = a[i] + b[i];
}
