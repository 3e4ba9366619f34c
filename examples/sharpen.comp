#version 450
layout(local_size_x = 16, local_size_y = 16) in;

layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D result;
layout(push_constant) uniform Settings { ivec2 size; float strength; };

vec4 pixel(ivec2 place) { return imageLoad(source, clamp(place, ivec2(0), size - 1)); }

void main() {
  ivec2 place = ivec2(gl_GlobalInvocationID.xy);
  if (place.x >= size.x || place.y >= size.y) return;
  vec4 around = pixel(place + ivec2(1, 0)) + pixel(place - ivec2(1, 0)) + pixel(place + ivec2(0, 1)) + pixel(place - ivec2(0, 1));
  imageStore(result, place, pixel(place) + strength * (4 * pixel(place) - around));
}
