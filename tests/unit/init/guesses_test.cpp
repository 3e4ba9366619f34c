#include <gmock/gmock.h>

#include "backends/table.h"
#include "base/error.h"
#include "commands/init/config_text.h"
#include "study/source/kernel_source.h"

namespace warpsweep::init {
namespace {

// Without quotes, which would only clutter what is expected.
std::string config_for(const std::string& source, bool is_cuda, const std::string& kernel = "") {
  std::string text =
      config_text(draft_config(source, backend_named(is_cuda ? "cuda" : "opencl").language, kernel), {"k"}).text;
  std::erase(text, '"');
  return text;
}

void expect_parts(const std::string& config, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) EXPECT_THAT(config, testing::HasSubstr(part));
}

std::string sample(const std::string& file, const std::string& kernel) {
  return config_for(load_kernel_source({TEST_DATA_DIR "/init"}, file, {}, backend_named("opencl").language).text,
                    file.ends_with(".cu"), kernel);
}

}  // namespace

TEST(Guesses, RolesFollowFromUse) {
  expect_parts(sample("kernels.cl", "axpy"),
               {"name: y, type: f32, count: count, role: inout }", "name: x, type: f32, count: count }"});
  expect_parts(sample("kernels.cl", "tally"), {"count: 256, role: output, fill: zero"});
  expect_parts(sample("kernels.cl", "scatter"), {"fill: permutation"});
  expect_parts(sample("kernels.cl", "shade"),
               {"work_group: [16x4]", "role: output, fill: zero", "count: 3, space: constant"});
}

TEST(Guesses, SizesFollowFromIndexes) {
  expect_parts(sample("kernels.cl", "multiply"),
               {"global_size: [n, m]", "a, type: f32, count: m * k", "b, type: f32, count: k * n"});
  expect_parts(sample("kernels.cl", "total"), {"count: ceil_div(n, WG_X), role: output, reduce: sum",
                                               "count: WG_X, space: shared", "1024 % WG_X == 0"});
  expect_parts(sample("kernels.cu", "largest"), {"reduce: max", "shared_bytes: 4 * WG_X"});
  expect_parts(sample("kernels.cu", "row_sums"),
               {"groups: [rows]", "count: rows * cols", "defines: { BLOCK_SIZE: WG_X }"});
  expect_parts(sample("kernels.cu", "transpose"), {"work_group: [16x16]", "global_size: [n, n]"});
}

TEST(Guesses, AMatrixProductWithoutGuardsShowsItsSizesInItsSubscripts) {
  const std::string start =
      R"(kernel void product(int m, int n, int k, global float* a, global float* b, global float* c) {
      int x = 8 * get_group_id(0) + get_local_id(0), y = 8 * get_group_id(1) + get_local_id(1), tiles = k / 8;)";
  expect_parts(config_for(start + R"(for (int t = 0; t < k / 8; ++t)
      c[y * m + x] += a[(8 * t + get_local_id(1)) * m + x] * b[y * k + 8 * t + get_local_id(0)]; })",
                          false),
               {"global_size: [m, n]", "a, type: f32, count: 8 * k * m", "b, type: f32, count: n * k",
                "c, type: f32, count: n * m"});
  expect_parts(config_for(start + R"(for (int t = 0; t < tiles; ++t)
      c[x + n * y] += a[y * k + t * 8 + get_local_id(0)] * b[(t * 8 + get_local_id(1)) * n + x]; })",
                          false),
               {"global_size: [n, m]", "a, type: f32, count: m * k", "b, type: f32, count: 8 * k * n",
                "c, type: f32, count: n * m"});
}

TEST(Guesses, ASharedArrayThatThreadsLoopOverLeavesTheShapeFree) {
  expect_parts(config_for("__global__ void k() { __shared__ int bins[256]; for (int i = threadIdx.x; i < 256; i += "
                          "blockDim.x) bins[i] = 0; }",
                          true),
               {"work_group: auto"});
}

TEST(Guesses, ACountThatCannotBeFollowedToItsSizesIsBlank) {
  const auto with_start = [](const std::string& start) {
    return config_for(
        "kernel void k(global float* out, global const float* a, int rows, int length) {"
        "  int row = get_global_id(0); if (row >= rows) return; int first = " +
            start +
            ", end = first + length;"
            "  for (int at = first; at < end; ++at) out[row] += a[at]; }",
        false);
  };
  expect_parts(with_start("mul24(length, row)"), {"a, type: f32, count: length * rows }"});
  expect_parts(with_start("rotate(row, length)"), {"a, type: f32, count: ??? }", "out, type: f32, count: rows"});
}

TEST(Guesses, PitchedImages) {
  expect_parts(sample("kernels.cl", "invert"), {"extent: [3 * cols, rows]", "dst_step, type: i32, value: dst.pitch }"});
  expect_parts(sample("kernels.cu", "swap_channels"),
               {"type: u8x3, extent: [cols, rows]", "role: output", "type: u64, value: dst.data.pitch"});
  expect_parts(sample("kernels.cu", "fetch"),
               {"round_up(width, 128), role: output", "value: out.pitch }", "picture, type: f32, extent"});
  expect_parts(
      config_for("kernel void k(global float* p, int pitch) { p[get_global_id(1) * pitch + get_global_id(0)] = 0; }",
                 false),
      {"value: p.pitch // 4", "global_size: [width, height]"});
}

TEST(Guesses, CudaNamesAndSymbols) {
  const std::string smooth = sample("kernels.cu", "smooth");
  expect_parts(smooth, {"name: filters::smooth", "weights, type: f32, count: 5, space: constant",
                        "gain, type: f32, space: constant"});
  EXPECT_THAT(smooth, testing::Not(testing::AnyOf(testing::HasSubstr("fixed"), testing::HasSubstr("parameters"))));
  expect_parts(sample("kernels.cu", "scale"),
               {"name: filters::scale<{T}, {Unroll}>", "parameters: { T: float, Unroll: 2 }", "type: {T}"});
}

TEST(Guesses, TypesOfEachLanguage) {
  expect_parts(config_for("kernel void k(global const float3* p, unsigned long) {}", false),
               {"p, type: f32x4", "argument2, type: u64"});
  expect_parts(
      config_for("enum Mode { A }; using V = float3; __global__ void k(const V p[], Mode local, REAL x) {}", true),
      {"p, type: f32x3", "local, type: i32", "x, type: {REAL}", "REAL: float"});
}

TEST(Guesses, APointerIsFollowedIntoEachCall) {
  expect_parts(
      config_for(R"(float load(global float* p, int i) { return p[i]; }
      void store(global float* p, int i, float value) { p[i] = value; }
      void store_twice(global float* p, int i, float value) { store(p + 0, i, 2 * value); }
      kernel void k(global float* a, global float* b, global float* c, int n) {
        int i = get_global_id(0);
        if (i < n) store_twice(a, i, load(b, i)), store(c, i, load(c, i));
      })",
                 false),
      {"a, type: f32, count: n, role: output }", "b, type: f32, count: n }", "c, type: f32, count: n, role: inout }"});
}

TEST(Guesses, WrittenImagesAndSurfaces) {
  expect_parts(config_for(R"(kernel void k(read_only image3d_t a, write_only image2d_t b, int width, int height) {
      write_imageui(b, (int2)(get_global_id(0), get_global_id(1)), read_imagef(a, (int4)0).x); })",
                          false),
               {"a, type: f32x4, extent: [???, ???, ???]",
                "b, type: u32x4, extent: [width, height], space: texture, role: output"});
  expect_parts(
      config_for("__global__ void k(cudaSurfaceObject_t s) { surf2Dwrite<uchar4>({}, s, threadIdx.x, threadIdx.y); }",
                 true),
      {"s, type: u8x4", "role: output"});
}

TEST(Guesses, ImagesAndReferencesInCalledFunctions) {
  expect_parts(config_for("void put(write_only image2d_t to) { write_imagei(to, (int2)0, 1); }"
                          "kernel void k(write_only image2d_t a) { put(a); }",
                          false),
               {"a, type: i32x4"});
  expect_parts(config_for("__device__ void set(float& r) { r = 1; } __global__ void k(float* a) { set(a[0]); }", true),
               {"role: inout"});
}

TEST(Guesses, SmallFloatsTablesAndLaunches) {
  expect_parts(
      config_for(R"(template <int STEPS> __global__ void __cluster_dims__(2, 1, 1)
      k(const __nv_bfloat16* a, __nv_bfloat162* b, __nv_fp8_e4m3* c, const float* const* d) {})",
                 true),
      {"a, type: bf16,", "b, type: bf16x2", "c, type: f8e4m3", "row_pointers: true", "cluster: 2", "STEPS: ???"});
  expect_parts(config_for("__global__ void k() { cooperative_groups::this_grid().sync(); }", true),
               {"cooperative: true", "waves: 1"});
}

TEST(Guesses, MacrosAreExpandedWithinLimits) {
  expect_parts(
      config_for(
          "#define K(t) kernel void k_##t(global t* p)\n#if defined(X) || 2 > 3\nK(int) {}\n#else\nK(short) {}\n#endif",
          false),
      {"name: k_short", "type: i16"});
  std::string doubling = "#define M0 " + std::string(1000, 'x') + "\n";
  for (int i = 1; i < 40; ++i)
    doubling += "#define M" + std::to_string(i) + " M" + std::to_string(i - 1) + " M" + std::to_string(i - 1) + "\n";
  EXPECT_THROW(draft_config(doubling + "M39 kernel void k() {}", backend_named("opencl").language, ""), InputError);
}

TEST(Guesses, AKernelThatCannotRunIsLeftOutWithTheReason) {
  const Draft draft =
      draft_config("kernel void a(queue_t p) {} kernel void b() {}", backend_named("opencl").language, "");
  EXPECT_EQ(draft.studies.size(), 1);
  EXPECT_THAT(draft.left_out, testing::ElementsAre(testing::StartsWith("kernel 'a': a config cannot pass the type")));
}

}  // namespace warpsweep::init
