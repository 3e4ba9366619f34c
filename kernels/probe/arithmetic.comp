// The twin of arithmetic.cl.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(binding = 0) writeonly restrict buffer Out { NUMBER result[]; };
layout(binding = 1) readonly restrict buffer Ones { NUMBER ones[]; };
layout(push_constant) uniform Values { uint steps; };

// OpenGL's drivers take no hint to unroll a long loop.
#define STEP(c) chain[c] = chain[c] * factor + NUMBER(1);
#define EACH_CHAIN STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7)
#define TWICE(code) code code

void chains() {
  const NUMBER factor = ones[8];
  NUMBER chain[8];
  [[unroll]] for (uint c = 0; c < 8; ++c) chain[c] = ones[(c + gl_LocalInvocationID.x) % 8];
  for (uint step = 0; step < steps; step += 32) { TWICE(TWICE(TWICE(TWICE(TWICE(EACH_CHAIN))))) }
  [[unroll]] for (uint c = 1; c < 8; ++c) chain[0] += chain[c] * factor;
  result[gl_GlobalInvocationID.x] = chain[0];
}

void reference() { result[gl_GlobalInvocationID.x] = ones[0] * NUMBER(8 * (steps + 1)); }
