// A pass over global memory costs the same whether it makes one step or many. So a thread makes KEY_BITS steps in
// registers, and a group makes all the steps that stay inside its tile in shared memory.
#include "warpsweep/portable.h"
#include "network.h"

#define LARGEST 0xffffffffu

WS_FUNCTION void merge_in_global(WS_GLOBAL uint* keys, uint n, uint low_bit, bool mirrors) {
  // Backwards, to start with the keys that the tiles' pass left in the cache, and to end where the next one starts.
  const uint thread = (ws_group_count(0) - 1 - ws_group_id(0)) * WG_X + ws_local_id(0);
  uint held[KEYS];
  FOR_EACH_KEY(low_bit, mirrors, held[i] = start + offset < n ? keys[start + offset] : LARGEST)
  exchange(held, KEY_BITS, mirrors);
  FOR_EACH_KEY(low_bit, mirrors, if (start + offset < n) keys[start + offset] = held[i])
}

// Its last steps may reach into a tile. merge_tiles repeats those, which changes nothing.
WS_KERNEL void merge_across_tiles(WS_GLOBAL uint* keys, uint n, uint low_bit, uint mirrors) {
  // Two copies, so that each indexes its registers by constants.
  if (mirrors) merge_in_global(keys, n, low_bit, true);
  else merge_in_global(keys, n, low_bit, false);
}

#if TILE_BITS > 0

#define TILE (1 << TILE_BITS)
// The window in which neighbouring threads hold neighbouring keys, as global memory wants.
#define COALESCED (TILE_BITS - KEY_BITS)
// A spare word after every 32 keeps the lanes of a narrow window in different banks.
#define PADDED(index) ((index) + (index) / 32)
#define IN_TILE tile[PADDED(start) + PADDED(offset)]

WS_FUNCTION void load_tile(uint* held, WS_GLOBAL const uint* keys, uint n) {
  const uint thread = ws_local_id(0), first = ws_group_id(0) * TILE;
  FOR_EACH_KEY(COALESCED, false, held[i] = start + offset < n - first ? (keys + first + start)[offset] : LARGEST)
}

WS_FUNCTION void store_tile(WS_GLOBAL uint* keys, uint n, WS_SHARED_POINTER const uint* tile) {
  const uint thread = ws_local_id(0), first = ws_group_id(0) * TILE;
  FOR_EACH_KEY(COALESCED, false, if (start + offset < n - first) (keys + first + start)[offset] = IN_TILE)
}

// The steps for an index's lowest `bits` bits. A thread writes back to where it read, so one barrier a window is enough.
WS_FUNCTION void merge_in_shared(WS_SHARED_POINTER uint* tile, int bits, bool opens_stage) {
  const uint thread = ws_local_id(0);
  WS_UNROLL for (int window = 0; window < (TILE_BITS + KEY_BITS - 1) / KEY_BITS; ++window) {
    const int bits_left = bits - window * KEY_BITS, low_bit = max(bits_left - KEY_BITS, 0);
    if (bits_left <= 0) break;
    const bool mirrors = opens_stage && window == 0;
    uint held[KEYS];
    FOR_EACH_KEY(low_bit, mirrors, held[i] = IN_TILE)
    exchange(held, bits_left - low_bit, mirrors);
    FOR_EACH_KEY(low_bit, mirrors, IN_TILE = held[i])
    ws_barrier();
  }
}

WS_FUNCTION void sort_tile(WS_SHARED_POINTER uint* tile, WS_GLOBAL const uint* keys, uint n) {
  const uint thread = ws_local_id(0);
  uint held[KEYS];
  // Unsorted keys have no place yet, so a thread may treat those it loads as neighbours.
  load_tile(held, keys, n);
  WS_UNROLL for (int stage = 1; stage <= KEY_BITS; ++stage) exchange(held, stage, true);
  FOR_EACH_KEY(0, false, IN_TILE = held[i])
  ws_barrier();
  WS_UNROLL for (int stage = KEY_BITS + 1; stage <= TILE_BITS; ++stage) merge_in_shared(tile, stage, true);
}

WS_FUNCTION void merge_tile(WS_SHARED_POINTER uint* tile, uint* held) {
  const uint thread = ws_local_id(0);
  exchange(held, KEY_BITS, false);
  FOR_EACH_KEY(COALESCED, false, IN_TILE = held[i])
  ws_barrier();
  merge_in_shared(tile, COALESCED, false);
}

#if STAGES > 0
#include "merge_path.h"
#else

WS_KERNEL void sort_tiles(WS_GLOBAL uint* keys, uint n) {
  WS_SHARED uint tile[PADDED(TILE)];
  sort_tile(tile, keys, n);
  store_tile(keys, n, tile);
}

WS_KERNEL void merge_tiles(WS_GLOBAL uint* keys, uint n) {
  WS_SHARED uint tile[PADDED(TILE)];
  uint held[KEYS];
  load_tile(held, keys, n);
  merge_tile(tile, held);
  store_tile(keys, n, tile);
}

#endif
#endif
