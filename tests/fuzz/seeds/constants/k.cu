#define TILE (16u) /* c */
template <int N, int M = 2> __global__ void k(float* a) { for (int i = blockIdx.x * N; i < n / M; i += TILE) a[i] = '"'; }
const char* s = "#define BLOCK 4\n" "kernel void k() {}", *r = R"x(-DWG=0x8)x";
int main() { dim3 block(TILE, 2); size_t local[2] = {4, 4}; k<8><<<1, block>>>(a); }
set(GROUP 4)
THREADS ?= 32
