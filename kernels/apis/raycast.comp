// The twin of raycast.cl.
#version 450
layout(binding = 0) writeonly restrict buffer Image { float image[]; };
layout(binding = 1) uniform sampler3D volume;
layout(push_constant) uniform Sizes { uint pixels, voxels; };

void main() {
  const uvec2 pixel = gl_GlobalInvocationID.xy;
  if (pixel.x >= pixels || pixel.y >= pixels) return;
  const vec2 slant = (pixel + 0.5) / pixels - 0.5;
  const float pace = 1.0 / voxels;
  float light = 0, clear = 1;
  for (uint step = 0; step < voxels; ++step) {
    const float z = (step + 0.3) * pace;
    const vec3 point = vec3(0.5 + slant * (0.6 + 0.4 * z), z);
#ifdef BY_HAND
    float density = 0;
    for (uint corner = 0; corner < 8; ++corner) {
      const vec3 centre = (floor(point * voxels - 0.5) + uvec3(corner % 2, corner / 2 % 2, corner / 4) + 0.5) * pace;
      const vec3 weight = 1 - abs(point - centre) * voxels;
      density += weight.x * weight.y * weight.z * texture(volume, centre).x;
    }
#else
    const float density = texture(volume, point).x;
#endif
    const float absorbed = clear * density * 0.25;
    light += absorbed * density;
    clear -= absorbed;
  }
  image[pixel.y * pixels + pixel.x] = light;
}
