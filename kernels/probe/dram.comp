// The twin of dram.cl.
#version 450
layout(binding = 0) writeonly restrict buffer Out { uvec4 result[]; };
layout(binding = 1) readonly restrict buffer In { uvec4 source[]; };
layout(push_constant) uniform Size { uint n; };

void copy() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) result[i] = source[i];
}

void reference() {
  const uint i = gl_GlobalInvocationID.x;
  for (uint lane = 0; lane < 4 && i < n; ++lane) result[i][lane] = source[i][lane];
}
