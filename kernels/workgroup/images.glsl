// What the shaders of this folder take: square images of n floats a side.
#extension GL_EXT_control_flow_attributes : require

layout(binding = 0) writeonly restrict buffer Out { float result[]; };
layout(binding = 1) readonly restrict buffer A { float a[]; };
layout(binding = 2) readonly restrict buffer B { float b[]; };
layout(push_constant) uniform Size { uint n; };
