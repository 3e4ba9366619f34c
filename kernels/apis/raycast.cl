// Casts a ray for each pixel through a volume, and blends its filtered samples from front to back.
// The reference filters by hand, from the eight voxels around each point.
#include "warpsweep/portable.h"

WS_KERNEL void cast_rays(WS_GLOBAL float* WS_RESTRICT image, WS_VOLUME(volume), uint pixels, uint voxels) {
  const uint column = ws_global_id(0), row = ws_global_id(1);
  if (column >= pixels || row >= pixels) return;
  const float u = (column + 0.5f) / pixels - 0.5f, v = (row + 0.5f) / pixels - 0.5f, pace = 1.0f / voxels;
  float light = 0, clear = 1;
  for (uint step = 0; step < voxels; ++step) {
    const float z = (step + 0.3f) * pace, x = 0.5f + u * (0.6f + 0.4f * z), y = 0.5f + v * (0.6f + 0.4f * z);
#ifdef BY_HAND
    const float i = floor(x * voxels - 0.5f), j = floor(y * voxels - 0.5f), k = floor(z * voxels - 0.5f);
    float density = 0;
    for (uint corner = 0; corner < 8; ++corner) {
      const float cx = (i + corner % 2 + 0.5f) * pace, cy = (j + corner / 2 % 2 + 0.5f) * pace, cz = (k + corner / 4 + 0.5f) * pace;
      density += (1 - fabs(x - cx) * voxels) * (1 - fabs(y - cy) * voxels) * (1 - fabs(z - cz) * voxels) * ws_volume_read(volume, cx, cy, cz).x;
    }
#else
    const float density = ws_volume_read(volume, x, y, z).x;
#endif
    const float absorbed = clear * density * 0.25f;
    light += absorbed * density;
    clear -= absorbed;
  }
  image[row * pixels + column] = light;
}
