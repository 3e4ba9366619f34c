// The twin of empty.cl.
#version 450
layout(push_constant) uniform Values { uint unused; };

void empty() {}
