// The twin of transpose.cl.
#version 450
#include "images.glsl"

const uint TILE = 32, THREADS = WG_X * WG_Y;

#define FOR_EACH_CELL                                                                           \
  [[unroll]] for (uint pass = 0, cell = gl_LocalInvocationID.y * WG_X + gl_LocalInvocationID.x; \
                  pass < (TILE * TILE + THREADS - 1) / THREADS; ++pass, cell += THREADS)        \
    if (TILE * TILE % THREADS == 0 || cell < TILE * TILE)

void transpose_global() {
  FOR_EACH_CELL {
    const uint x = gl_WorkGroupID.x * TILE + cell % TILE, y = gl_WorkGroupID.y * TILE + cell / TILE;
    if (x < n && y < n) result[x * n + y] = a[y * n + x];
  }
}

shared float tile[TILE][TILE + 1];

void transpose_shared() {
  FOR_EACH_CELL {
    const uint x = min(gl_WorkGroupID.x * TILE + cell % TILE, n - 1), y = min(gl_WorkGroupID.y * TILE + cell / TILE, n - 1);
    tile[cell / TILE][cell % TILE] = a[y * n + x];
  }
  barrier();
  FOR_EACH_CELL {
    const uint x = gl_WorkGroupID.y * TILE + cell % TILE, y = gl_WorkGroupID.x * TILE + cell / TILE;
    if (x < n && y < n) result[y * n + x] = tile[cell % TILE][cell / TILE];
  }
}
