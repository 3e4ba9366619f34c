// The twin of stencil.cl.
#version 450
#include "images.glsl"

void stencil_global() {
  const uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, i = y * n + x;
  if (x >= n || y >= n) return;
  const float centre = a[i];
  result[i] = 0.2 * (centre + (x > 0 ? a[i - 1] : centre) + (x < n - 1 ? a[i + 1] : centre) +
                     (y > 0 ? a[i - n] : centre) + (y < n - 1 ? a[i + n] : centre));
}

shared float tile[WG_Y + 2][WG_X + 2];

void stencil_shared() {
  const uint tx = gl_LocalInvocationID.x + 1, ty = gl_LocalInvocationID.y + 1;
  const uint x = min(gl_GlobalInvocationID.x, n - 1), y = min(gl_GlobalInvocationID.y, n - 1), i = y * n + x;
  tile[ty][tx] = a[i];
  if (tx == 1) tile[ty][0] = a[x > 0 ? i - 1 : i];
  if (tx == WG_X) tile[ty][tx + 1] = a[x < n - 1 ? i + 1 : i];
  if (ty == 1) tile[0][tx] = a[y > 0 ? i - n : i];
  if (ty == WG_Y) tile[ty + 1][tx] = a[y < n - 1 ? i + n : i];
  barrier();
  if (gl_GlobalInvocationID.x >= n || gl_GlobalInvocationID.y >= n) return;
  result[i] = 0.2 * (tile[ty][tx] + tile[ty][tx - 1] + tile[ty][tx + 1] + tile[ty - 1][tx] + tile[ty + 1][tx]);
}
