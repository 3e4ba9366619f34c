// A thread keeps ROWS x COLUMNS sums in registers, so ROWS + COLUMNS floats from shared memory feed ROWS * COLUMNS
// multiply-adds. The operands move in quads of four floats. With two STAGES, the next tiles and the next operands are
// on their way while the current ones are multiplied, and one barrier a tile is enough.

#define THREADS (WG_X * WG_Y)
#define TILE_ROWS (WG_Y * ROWS)
#define TILE_COLUMNS (WG_X * COLUMNS)

// A's tile is stored turned, so that a thread's rows are a quad too. The extra quad spreads those stores over the banks.
#define A_PITCH (TILE_ROWS / 4 + 1)
#define B_PITCH (TILE_COLUMNS / 4)
#define STAGE_QUADS (DEPTH * (A_PITCH + B_PITCH))

#define A_QUADS (TILE_ROWS * DEPTH / 4)
#define B_QUADS (TILE_COLUMNS * DEPTH / 4)
#define TURNS(quads) (((quads) + THREADS - 1) / THREADS)

#define FOR_EACH_QUAD(quads)                                 \
  WS_UNROLL for (uint turn = 0; turn < TURNS(quads); ++turn) \
    if ((quads) % THREADS == 0 || turn * THREADS + thread < (quads))

// Dividing the thread and the turn apart, where that is exact, leaves one address a thread plus constants.
#define QUAD_ROW(across) (THREADS % (across) == 0 ? thread / (across) + turn * (THREADS / (across)) : (turn * THREADS + thread) / (across))
#define QUAD_COLUMN(across) (THREADS % (across) == 0 ? thread % (across) : (turn * THREADS + thread) % (across))

typedef struct {
  float4 a[TURNS(A_QUADS)], b[TURNS(B_QUADS)];
} Fetched;

typedef struct {
  float a[ROWS], b[COLUMNS];
} Operands;

// Past the matrix's edge it gives zeros, which add nothing to a sum.
WS_FUNCTION float4 load_quad(WS_GLOBAL const float* corner, uint pitch, uint row, uint column, uint rows, uint columns) {
  WS_GLOBAL const float* at = corner + (size_t)row * pitch + column;
  if (TILES_ARE_WHOLE) return *(WS_GLOBAL const float4*)at;
  float quad[4];
  WS_UNROLL for (uint i = 0; i < 4; ++i) quad[i] = row < rows && column + i < columns ? at[i] : 0;
  return ws_pack4(quad);
}

WS_FUNCTION void fetch(Fetched* fetched, uint thread, WS_GLOBAL const float* a, WS_GLOBAL const float* b, uint n, uint k,
                       uint rows, uint columns, uint start) {
  FOR_EACH_QUAD(A_QUADS)
    fetched->a[turn] = load_quad(a + start, k, QUAD_ROW(DEPTH / 4), 4 * QUAD_COLUMN(DEPTH / 4), rows, k - start);
  FOR_EACH_QUAD(B_QUADS)
    fetched->b[turn] = load_quad(b + (size_t)start * n, n, QUAD_ROW(B_PITCH), 4 * QUAD_COLUMN(B_PITCH), k - start, columns);
}

WS_FUNCTION void share(WS_SHARED_POINTER float4* stage, uint thread, const Fetched* fetched) {
  FOR_EACH_QUAD(A_QUADS) {
    float quad[4];
    ws_unpack4(quad, fetched->a[turn]);
    WS_UNROLL for (uint i = 0; i < 4; ++i)
      ((WS_SHARED_POINTER float*)stage)[(4 * QUAD_COLUMN(DEPTH / 4) + i) * 4 * A_PITCH + QUAD_ROW(DEPTH / 4)] = quad[i];
  }
  FOR_EACH_QUAD(B_QUADS) stage[DEPTH * A_PITCH + turn * THREADS + thread] = fetched->b[turn];
}

// A thread's quads lie a group apart, so that a warp reads neighbouring ones.
WS_FUNCTION void read_operands(Operands* operands, WS_SHARED_POINTER const float4* a, WS_SHARED_POINTER const float4* b, uint depth) {
  WS_UNROLL for (uint i = 0; i < ROWS / 4; ++i) ws_unpack4(operands->a + 4 * i, a[depth * A_PITCH + i * WG_Y]);
  WS_UNROLL for (uint i = 0; i < COLUMNS / 4; ++i) ws_unpack4(operands->b + 4 * i, b[depth * B_PITCH + i * WG_X]);
}

// Up and down, so that each multiply-add shares an operand with the one before and reads fewer registers.
WS_FUNCTION void multiply(float sums[ROWS][COLUMNS], const Operands* operands) {
  WS_UNROLL for (uint column = 0; column < COLUMNS; ++column) {
    WS_UNROLL for (uint i = 0; i < ROWS; ++i) {
      const uint row = column % 2 != 1 ? ROWS - 1 - i : i;
      sums[row][column] += operands->a[row] * operands->b[column];
    }
  }
}

// Up to 256 threads always fit, and there the compiler schedules better without a bound.
#if THREADS > 256
#define BOUNDS WS_BOUNDS(THREADS, 1)
#else
#define BOUNDS
#endif

WS_KERNEL void BOUNDS
gemm(WS_GLOBAL float* WS_RESTRICT c, WS_GLOBAL const float* WS_RESTRICT a, WS_GLOBAL const float* WS_RESTRICT b,
     uint m, uint n, uint k) {
  WS_SHARED float4 tiles[STAGES * STAGE_QUADS];
  // A warp covers 8 x 4 threads' worth of C, in a zigzag: lanes next to each other want the same quad of A or of B,
  // which shared memory serves together.
  const uint thread = ws_local_id(1) * WG_X + ws_local_id(0), warp = thread / 32, lane = thread % 32;
  const uint x = warp % (WG_X / 8) * 8 + lane / 2 % 8, y = warp / (WG_X / 8) * 4 + lane / 16 * 2 + lane % 2;
  const uint top = ws_group_id(1) * TILE_ROWS, left = ws_group_id(0) * TILE_COLUMNS;
  const uint rows = m - top, columns = n - left;
  a += (size_t)top * k;
  b += left;
  c += (size_t)top * n + left;

  float sums[ROWS][COLUMNS] = {{0}};
  Fetched fetched;
  Operands operands[STAGES];
  WS_SHARED_POINTER float4 *stage = tiles, *own_a = tiles + y, *own_b = tiles + DEPTH * A_PITCH + x;
#if STAGES == 1
  for (uint start = 0; start < k; start += DEPTH) {
    fetch(&fetched, thread, a, b, n, k, rows, columns, start);
    share(stage, thread, &fetched);
    ws_barrier();
    WS_UNROLL for (uint depth = 0; depth < DEPTH; ++depth) {
      read_operands(operands, own_a, own_b, depth);
      multiply(sums, operands);
    }
    ws_barrier();
  }
#else
  fetch(&fetched, thread, a, b, n, k, rows, columns, 0);
  share(stage, thread, &fetched);
  fetch(&fetched, thread, a, b, n, k, rows, columns, k > DEPTH ? DEPTH : 0);
  ws_barrier();
  read_operands(operands, own_a, own_b, 0);
  int to_other_stage = STAGE_QUADS;
  for (uint next = DEPTH; next < k + DEPTH; next += DEPTH) {
    stage += to_other_stage;
    WS_UNROLL for (uint depth = 1; depth < DEPTH; ++depth) {
      // Halfway, so that the stores are done before the barrier, and the loads have a whole tile's time.
      if (depth == DEPTH / 2) {
        share(stage, thread, &fetched);
        if (next + DEPTH < k) fetch(&fetched, thread, a, b, n, k, rows, columns, next + DEPTH);
      }
      read_operands(operands + depth % 2, own_a, own_b, depth);
      multiply(sums, operands + (depth - 1) % 2);
    }
    own_a += to_other_stage, own_b += to_other_stage, to_other_stage = -to_other_stage;
    ws_barrier();
    read_operands(operands, own_a, own_b, 0);
    multiply(sums, operands + 1);
  }
#endif

  // One by one. A wide store would tie each sum to a register, and more multiply-adds would wait for a register bank.
  WS_UNROLL for (uint i = 0; i < ROWS; ++i) {
    WS_UNROLL for (uint j = 0; j < COLUMNS; j += 4) {
      const uint row = (i / 4 * WG_Y + y) * 4 + i % 4, column = j * WG_X + 4 * x;
      WS_GLOBAL float* at = c + (size_t)row * n + column;
      WS_UNROLL for (uint part = 0; part < 4; ++part) if (row < rows && column + part < columns) at[part] = sums[i][j + part];
    }
  }
}
