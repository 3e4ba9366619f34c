// Kernels built so that one known thing holds each back.
#include "warpsweep/nvidia.h"

#define ARGUMENTS WS_GLOBAL float* WS_RESTRICT out, WS_GLOBAL const float* WS_RESTRICT in
#define I ws_global_id(0)

WS_KERNEL void copy4(ARGUMENTS) { out[I] = in[I]; }
WS_KERNEL void copy16(ARGUMENTS) { ((WS_GLOBAL float4*)out)[I] = ((WS_GLOBAL const float4*)in)[I]; }
WS_KERNEL void transpose(ARGUMENTS) { out[I % 8192 * 8192 + I / 8192] = in[I]; }
WS_KERNEL void strided(ARGUMENTS) { out[I] = in[I * 16]; }

WS_KERNEL void structs(ARGUMENTS) {
  WS_GLOBAL float* point = out + 6 * I;
  for (int field = 0; field < 6; ++field) point[field] = in[I] + field;
}

WS_KERNEL void doubles(ARGUMENTS) {
  float x = in[I];
  for (uint step = 0; step < 256; ++step) x = x * 0.9 + 0.1;
  out[I] = x;
}

WS_KERNEL void arithmetic(ARGUMENTS) {
  const float factor = in[I];
  float a = 1, b = 2, c = 3, d = 4;
#pragma unroll 64
  for (uint step = 0; step < 4096; ++step) {
    a = fma(a, factor, 0.5f), b = fma(b, factor, 0.5f), c = fma(c, factor, 0.5f), d = fma(d, factor, 0.5f);
  }
  out[I] = a + b + c + d;
}

// Each address comes from the load before.
WS_KERNEL void chase(ARGUMENTS) {
  uint at = ws_group_id(0);
  for (uint step = 0; step < 256; ++step) at = (uint)(in[(at + step * 4099) % (1 << 26)] * (1 << 26));
  out[I] = at;
}

// Few threads, each with one load in flight.
WS_KERNEL void starved(ARGUMENTS) {
#pragma unroll 1
  for (uint i = I; i < 1 << 26; i += ws_global_size(0)) out[i] = in[i];
}

WS_KERNEL void wait(ARGUMENTS) {
  for (const ulong start = ws_clock(); ws_clock() - start < 200000;) {
  }
  out[I] = in[I];
}

WS_KERNEL void banks(ARGUMENTS) {
  WS_SHARED float tile[32][32];
  for (uint i = ws_local_id(0); i < 1024; i += ws_local_size(0)) tile[i / 32][i % 32] = in[i];
  ws_barrier();
  float sum = 0;
  for (uint step = 0; step < 64; ++step) sum += tile[ws_local_id(0) % 32][(step * 5 + ws_group_id(0)) % 32] * step;
  out[I] = sum;
}
