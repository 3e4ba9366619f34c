#include <fmt/format.h>
#include <gtest/gtest.h>

#include <climits>
#include <map>

#include "base/files.h"
#include "base/text.h"
#include "occupancy/fixtures.h"

#ifdef WARPSWEEP_HAS_CUDA
#include <cuda.h>
#include <cuda_occupancy.h>
#endif

namespace warpsweep::occupancy {

TEST(NvidiaOracle, EqualsTheDriverOnAnH100) {
  const std::vector<std::string> lines = split(trimmed(read_file(TEST_DATA_DIR "/occupancy_h100.csv", 1 << 20)), '\n');
  ASSERT_EQ(trimmed(lines.front()), "registers,threads,shared_bytes,groups_per_sm");
  ASSERT_EQ(lines.size(), 601);
  const Architecture h100 = named("h100");
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> cells = split(lines[i], ',');
    const Usage usage{
        .threads = std::stoll(cells[1]), .registers = std::stoll(cells[0]), .shared_bytes = std::stoll(cells[2])};
    EXPECT_EQ(groups_on(h100, usage), std::stoll(cells[3])) << lines[i];
  }
}

#ifdef WARPSWEEP_HAS_CUDA
namespace {

// What the driver reports of a device. It is kept apart from data/architectures.json, so that a slip there shows.
cudaOccDeviceProp device_properties(int capability) {
  struct Sizes {
    int threads;
    std::size_t unit_kib;
    std::size_t group_kib;
  };
  static const std::map<int, Sizes> published{{60, {2048, 64, 48}},    {61, {2048, 96, 48}},    {62, {2048, 64, 48}},
                                              {70, {2048, 96, 96}},    {72, {2048, 96, 96}},    {75, {1024, 64, 64}},
                                              {80, {2048, 164, 163}},  {86, {1536, 100, 99}},   {87, {1536, 164, 163}},
                                              {88, {1536, 100, 99}},   {89, {1536, 100, 99}},   {90, {2048, 228, 227}},
                                              {100, {2048, 228, 227}}, {103, {2048, 228, 227}}, {107, {1024, 228, 227}},
                                              {110, {1536, 228, 227}}, {120, {1536, 100, 99}},  {121, {1536, 100, 99}}};
  const Sizes& sizes = published.at(capability);
  cudaOccDeviceProp device;
  device.computeMajor = capability / 10;
  device.computeMinor = capability % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = sizes.threads;
  device.regsPerBlock = capability == 62 ? 32768 : 65536;
  device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.sharedMemPerBlock = 49152;
  device.sharedMemPerMultiprocessor = sizes.unit_kib * 1024;
  device.sharedMemPerBlockOptin = sizes.group_kib * 1024;
  device.reservedSharedMemPerBlock = capability >= 80 ? 1024 : 0;
  device.numSms = 1;
  return device;
}

// Empty for an architecture that is newer than the toolkit.
std::optional<cudaOccResult> ask_toolkit(const Architecture& architecture, const Usage& usage) {
  const cudaOccDeviceProp device = device_properties(std::stoi(architecture.name.substr(3)));
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = INT_MAX;
  kernel.numRegs = static_cast<int>(usage.registers);
  kernel.numBlockBarriers = static_cast<int>(usage.barriers);
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = usage.shared_bytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &kernel, &state, static_cast<int>(usage.threads), usage.shared_bytes);
  return status == CUDA_OCC_SUCCESS ? std::optional(result) : std::nullopt;
}

Usage random_nvidia_usage(Dice& dice, const Architecture& architecture) {
  Usage usage{.threads = dice.mostly_small(1, 1100),
              .registers = dice.one_in(100) ? dice.between(257, 300) : dice.mostly_small(0, 255),
              .shared_bytes = dice.one_in(4) ? 0 : dice.mostly_small(0, architecture.shared.group_bytes + 4096),
              .barriers = dice.mostly_small(0, 16)};
  // Rounding errors hide at the edges of an allocation step.
  if (dice.one_in(2)) usage.shared_bytes = round_up(usage.shared_bytes, 128) + dice.between(0, 1);
  return usage;
}

void expect_same_limits(const Occupancy& ours, const cudaOccResult& theirs) {
  const std::array own_limits{theirs.blockLimitWarps, theirs.blockLimitBlocks, theirs.blockLimitRegs,
                              theirs.blockLimitSharedMem, theirs.blockLimitBarriers};
  const std::array<unsigned, 5> flags{OCC_LIMIT_WARPS, OCC_LIMIT_BLOCKS, OCC_LIMIT_REGISTERS, OCC_LIMIT_SHARED_MEMORY,
                                      OCC_LIMIT_BARRIERS};
  std::vector<std::string> limits;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    EXPECT_EQ(ours.resource_limits.at(i).value_or(INT_MAX), own_limits.at(i)) << resource_names.at(i);
    // The toolkit leaves the runner-up flagged when barriers allow fewer groups still.
    if ((theirs.limitingFactors & flags.at(i)) != 0 && own_limits.at(i) == theirs.activeBlocksPerMultiprocessor) {
      limits.emplace_back(resource_names.at(i));
    }
  }
  EXPECT_EQ(ours.limits, limits);
}

}  // namespace

TEST(NvidiaOracle, EqualsTheToolkitOnSeededCases) {
  std::vector<Architecture> known = architectures();
  std::erase_if(known, [](const Architecture& architecture) { return architecture.vendor != Vendor::nvidia; });
  // Before 13.4, the header takes sm_103 and sm_107 for sm_100.
  if (CUDA_VERSION < 13040)
    std::erase_if(known, [](const Architecture& each) { return each.name == "sm_103" || each.name == "sm_107"; });
  Dice dice(1);
  std::map<std::string, int> sole_limits;
  for (std::size_t i = 0; i < 100'000 && !HasFailure(); ++i) {
    const Architecture& architecture = known[i % known.size()];
    const Usage usage = random_nvidia_usage(dice, architecture);
    SCOPED_TRACE(fmt::format("{}: {} threads, {} registers, {} B, {} barriers", architecture.name, usage.threads,
                             usage.registers, usage.shared_bytes, usage.barriers));
    const Occupancy ours = occupancy_of(architecture, usage);
    const std::optional<cudaOccResult> theirs = ask_toolkit(architecture, usage);
    if (!theirs) GTEST_SKIP() << "the toolkit does not know " << architecture.name;
    EXPECT_EQ(ours.groups_per_unit, theirs->activeBlocksPerMultiprocessor);
    EXPECT_EQ(ours.message.empty(), ours.groups_per_unit > 0);
    // The model gives no register limit for a work-group that is too large to exist.
    if (usage.threads <= 1024) expect_same_limits(ours, *theirs);
    if (ours.limits.size() == 1) ++sole_limits[ours.limits.front()];
  }
  for (const std::string_view name : resource_names) EXPECT_GT(sole_limits[std::string(name)], 1000) << name;
}

TEST(NvidiaOracle, RefusesWhatTheToolkitAllowsButNoKernelCanUse) {
  for (const Usage& usage : {Usage{.threads = 32, .registers = 256}, Usage{.threads = 32, .barriers = 17}}) {
    EXPECT_GT(ask_toolkit(named("sm_80"), usage).value_or(cudaOccResult()).activeBlocksPerMultiprocessor, 0);
    EXPECT_EQ(groups_on(named("sm_80"), usage), 0);
  }
}
#else
TEST(NvidiaOracle, EqualsTheToolkitOnSeededCases) { GTEST_SKIP() << "needs the CUDA Toolkit"; }
#endif

}  // namespace warpsweep::occupancy
