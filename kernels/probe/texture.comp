// The twin of texture.cl.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(binding = 0) writeonly restrict buffer Out { float result[]; };
layout(binding = 1) uniform sampler2D ones;
layout(push_constant) uniform Values { uint fetches; };

void fetch() {
  float sum = 0;
  for (uint done = 0; done < fetches; done += 16) {
    [[unroll]] for (uint k = 0; k < 16; ++k) sum += texture(ones, vec2(gl_LocalInvocationID.x % 32 + k, done % 32) / vec2(64, 32)).x;
  }
  result[gl_GlobalInvocationID.x] = sum;
}

void reference() { result[gl_GlobalInvocationID.x] = fetches; }
