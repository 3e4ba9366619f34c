// The network needs several passes to merge two long runs. A binary search can tell instead which keys of each run end
// up in a tile, and then one pass is enough. The passes go back and forth between two buffers, and end in `keys`.

#define LIES_IN_SPARE(stage) ((STAGES - (stage)) % 2 == 1)

// The two sorted runs that a tile's keys come from.
typedef struct {
  WS_GLOBAL const uint *left, *right;
  uint left_count, right_count, place;  // The tile's place in their merged run.
} Runs;

WS_FUNCTION Runs runs_of(WS_GLOBAL const uint* keys, WS_GLOBAL const uint* spare, uint n, uint stage, uint tile) {
  const uint first = tile * TILE >> stage << stage, count = min(n - first, 1u << stage);
  Runs runs;
  runs.left_count = min(count, 1u << (stage - 1));
  runs.right_count = count - runs.left_count;
  runs.left = (LIES_IN_SPARE(stage - 1) ? spare : keys) + first;
  runs.right = runs.left + runs.left_count;
  runs.place = tile * TILE - first;
  return runs;
}

WS_KERNEL void sort_runs(WS_GLOBAL uint* keys, WS_GLOBAL uint* spare, uint n) {
  WS_SHARED uint tile[PADDED(TILE)];
  sort_tile(tile, keys, n);
  store_tile(STAGES > TILE_BITS && LIES_IN_SPARE(TILE_BITS) ? spare : keys, n, tile);
}

// For each tile, how many of the keys before it come from the left run.
WS_KERNEL void split_runs(WS_GLOBAL const uint* keys, WS_GLOBAL const uint* spare, WS_GLOBAL uint* splits, uint n, uint stage) {
  if (ws_global_id(0) > (n - 1) / TILE) return;
  const Runs runs = runs_of(keys, spare, n, stage, ws_global_id(0));
  uint low = runs.place - min(runs.place, runs.right_count), high = min(runs.place, runs.left_count);
  while (low < high) {
    const uint middle = (low + high) / 2;
    if (runs.left[middle] <= runs.right[runs.place - 1 - middle]) low = middle + 1;
    else high = middle;
  }
  splits[ws_global_id(0)] = low;
}

WS_KERNEL void merge_runs(WS_GLOBAL uint* keys, WS_GLOBAL uint* spare, WS_GLOBAL const uint* splits, uint n, uint stage) {
  WS_SHARED uint tile[PADDED(TILE)];
  const uint thread = ws_local_id(0), group = ws_group_id(0);
  const Runs runs = runs_of(keys, spare, n, stage, group);
  const uint remaining = runs.left_count + runs.right_count - runs.place;
  const uint from_left = (remaining > TILE ? splits[group + 1] : runs.left_count) - splits[group];
  const uint from_right = min(remaining, (uint)TILE) - from_left;
  // The left keys rise and the right ones fall, as the network wants.
  WS_GLOBAL const uint *rising = runs.left + splits[group], *falling = runs.right + runs.place - splits[group];
  uint held[KEYS];
  FOR_EACH_KEY(COALESCED, false, const uint at = start + offset; const uint back = TILE - 1 - at;
               held[i] = at < from_left ? rising[at] : back < from_right ? falling[back] : LARGEST)
  merge_tile(tile, held);
  store_tile(LIES_IN_SPARE(stage) ? spare : keys, n, tile);
}
