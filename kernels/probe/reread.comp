// The twin of reread.cl, for wide elements.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(binding = 0) writeonly restrict buffer Out { uint result[]; };
#if PAST_L1
coherent
#endif
layout(binding = 1) readonly restrict buffer Data { uvec4 data[]; };
layout(push_constant) uniform Values { uint reads, spread, step; };

uint folded(uvec4 element) { return element.x ^ element.y ^ element.z ^ element.w; }

#if IN_SHARED
shared uvec4 copy[COUNT];
#else
#define copy data
#endif

void reread() {
#if IN_SHARED
  for (uint i = gl_LocalInvocationID.x; i < COUNT; i += gl_WorkGroupSize.x) copy[i] = data[i];
  barrier();
#endif
  uint sum = 0, i = gl_GlobalInvocationID.x * spread;
  for (uint read = 0; read < reads; read += 8) {
    [[unroll]] for (uint k = 0; k < 8; ++k, i += step) sum += folded(copy[i % COUNT]);
  }
  result[gl_GlobalInvocationID.x] = sum;
}

void reference() {
  uint sum = 0;
  for (uint read = 0; read < reads; ++read) sum += folded(data[(gl_GlobalInvocationID.x * spread + read * step) % COUNT]);
  result[gl_GlobalInvocationID.x] = sum;
}
