// One thread follows a chain of loads, each of which needs the one before, so the time per load is its latency.
#include "warpsweep/nvidia.h"

// Nodes lie a line apart. A prime step visits them all, whatever their number, too far apart for a prefetcher.
#define WORDS_PER_NODE 32
#define NEXT(node, nodes) (((node) + 1000003) % (nodes))

WS_KERNEL void link(WS_GLOBAL uint* chain, uint nodes) {
  const uint node = ws_global_id(0);
  if (node < nodes) chain[(size_t)node * WORDS_PER_NODE] = NEXT(node, nodes) * WORDS_PER_NODE;
}

// The whole group reads `warmed` nodes first, so that as much as fits lies in this unit's caches.
WS_KERNEL void chase(WS_GLOBAL uint* last, WS_GLOBAL float* cycles, WS_GLOBAL const uint* chain, uint warmed, uint loads) {
  uint seen = 0;
  for (uint node = ws_local_id(0); node < warmed; node += ws_local_size(0)) seen |= chain[(size_t)node * WORDS_PER_NODE];
  ws_barrier();
  if (ws_local_id(0) > 0 && seen != ~0u) return;
  uint at = 0;
#ifdef WS_NVIDIA
  const ulong start = ws_clock();
#endif
#pragma unroll 16
  for (uint load = 0; load < loads; ++load) at = chain[at];
  *last = at / WORDS_PER_NODE + 1;  // A zero would verify nothing.
#ifdef WS_NVIDIA
  *cycles = (float)(ws_clock() - start) / loads;
#endif
}

WS_KERNEL void reference(WS_GLOBAL uint* last, uint nodes, uint loads) {
  uint node = 0;
  for (uint load = 0; load < loads; ++load) node = NEXT(node, nodes);
  *last = node + 1;
}
