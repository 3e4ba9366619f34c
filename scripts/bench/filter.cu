// A 9 x 9 filter with every loop unrolled, so that a variant takes far longer to compile than to run.
#define SIDE 9
#define N 2048
#define PITCH (N + 2048)  // The image has a margin wider than any tile.
#define TILE_WIDTH (block_size_x * columns)
#define TILE_HEIGHT (block_size_y * rows)

extern "C" __global__ void filter(float* out, float* image, float* weights) {
  const int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
  const auto load = [](const float* at) { return read_only ? __ldg(at) : *at; };
#if tiled
  __shared__ float tile[TILE_HEIGHT + SIDE - 1][TILE_WIDTH + SIDE - 1];
  for (int y = threadIdx.y; y < TILE_HEIGHT + SIDE - 1; y += block_size_y) {
    for (int x = threadIdx.x; x < TILE_WIDTH + SIDE - 1; x += block_size_x) tile[y][x] = load(&image[(top + y) * PITCH + left + x]);
  }
  __syncthreads();
#define PIXEL(x, y) tile[y][x]
#else
#define PIXEL(x, y) load(&image[(top + (y)) * PITCH + left + (x)])
#endif
#define COLUMN(i) (adjacent ? (int)threadIdx.x * columns + (i) : (int)threadIdx.x + (i) * block_size_x)
#define ROW(i) ((int)threadIdx.y * rows + (i))

  float sums[rows * columns] = {};
#pragma unroll
  for (int tap = 0; tap < SIDE * SIDE; ++tap) {
    const float weight = load(&weights[tap]);
#pragma unroll
    for (int i = 0; i < rows * columns; ++i) sums[i] += weight * PIXEL(COLUMN(i % columns) + tap % SIDE, ROW(i / columns) + tap / SIDE);
  }
#pragma unroll
  for (int i = 0; i < rows * columns; ++i) {
    const int x = left + COLUMN(i % columns), y = top + ROW(i / columns);
    if (x < N && y < N) out[y * N + x] = sums[i];
  }
}
