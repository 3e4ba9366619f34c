// Fetches texels that lie in the texture cache, so that the texture units set the pace.
#include "warpsweep/portable.h"

WS_KERNEL void fetch(WS_GLOBAL float* out, WS_TEXTURE(ones), uint fetches) {
  float sum = 0;
  for (uint done = 0; done < fetches; done += 16) {
    WS_UNROLL for (uint k = 0; k < 16; ++k) sum += ws_texture_read(ones, (float)(ws_local_id(0) % 32 + k), (float)(done % 32)).x;
  }
  out[ws_global_id(0)] = sum;
}

WS_KERNEL void reference(WS_GLOBAL float* out, WS_TEXTURE(ones), uint fetches) { out[ws_global_id(0)] = fetches; }
