#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>

#include "worker/device_bench.h"
#include "worker/stopwatch.h"

namespace warpsweep {
namespace {

using testing::ElementsAre;

struct SimulatedMemory : Memory {
  std::unique_ptr<Memory> view(std::int64_t /*offset*/, std::int64_t /*bytes*/) override {
    return std::make_unique<SimulatedMemory>();
  }
};

// Runs nothing. It notes what it is asked, and its timer and gate behave as the test says.
struct SimulatedDevice : Device {
  std::unique_ptr<Memory> allocate(std::int64_t bytes, Space /*space*/) override {
    if (bytes > largest_allocation_bytes) throw OutOfMemory("full");
    return std::make_unique<SimulatedMemory>();
  }
  std::unique_ptr<Texture> make_texture(const Buffer& /*layout*/) override { return nullptr; }
  std::unique_ptr<Module> load(const std::string& /*binary*/) override { return std::make_unique<Module>(); }
  void read(Memory& /*from*/, std::int64_t /*offset*/, std::span<char> /*to*/) override {}
  void write(Memory& /*to*/, std::int64_t /*offset*/, std::string_view /*from*/) override {}
  void launch(const DeviceLaunch& launch) override {
    if (launch.kernel == refused_kernel) throw RowFailure(Status::skipped, "refused");
    calls.push_back(launch.kernel);
  }
  void copy(Memory& /*from*/, Memory& /*to*/, std::int64_t /*offset*/, std::int64_t /*bytes*/,
            std::size_t /*queue*/) override {}
  void join(std::size_t /*queues*/) override {}
  void wait_until_started() override {}
  void finish() override {}
  void close_gate(Module& /*support*/) override { calls.emplace_back("close"); }
  bool open_gate() override {
    calls.emplace_back("open");
    return gate_holds;
  }
  void start_timer(std::size_t /*queues*/) override { calls.emplace_back("start"); }
  void stop_timer(std::size_t /*queues*/) override { calls.emplace_back("stop"); }
  double elapsed_us() override {
    const double reading_us = readings_us.front();
    if (readings_us.size() > 1) readings_us.pop_front();
    return reading_us;
  }

  std::vector<std::string> calls;
  std::deque<double> readings_us{500};
  bool gate_holds = true;
  std::string refused_kernel;
  std::int64_t largest_allocation_bytes = INT64_MAX;
};

struct Timed : testing::Test {
  Timed() {
    bench.add_module("code", "");
    add(1, {});
  }

  void add(PlanId id, std::vector<Buffer> buffers) {
    bench.add_plan(id, {"code", std::move(buffers), {Launch{.kernel = "work"}}});
    bench.sample(id, Cache::cold, {});
    device.calls.clear();
  }

  static Buffer floats(std::int64_t count, Role role, Space space = Space::global) {
    return {.name = "data",
            .width = count,
            .pitch_bytes = 4 * count,
            .role = role,
            .space = space,
            .fill = {Fill::Kind::constant}};
  }

  SimulatedDevice device;
  DeviceInfo info{.max_threads = 1,
                  .max_groups = {{1 << 20, 1, 1}},
                  .memory_bytes = 1 << 30,
                  .max_buffer_bytes = 1 << 30,
                  .cache_bytes = 1 << 20};
  DeviceBench bench{device, info, {CompiledProgram{}}, {}, [](Phase /*phase*/) {}};
};

TEST_F(Timed, ResetsAndEvictsOutsideTheTimer) {
  add(2, {floats(8, Role::inout)});
  EXPECT_EQ(bench.sample(2, Cache::cold, {}).time_us, 500);
  EXPECT_THAT(device.calls, ElementsAre("ws_fill", "close", "ws_evict", "start", "work", "stop", "open"));
}

TEST_F(Timed, WarmsAndThenDividesABatch) {
  const Sample sample = bench.sample(1, Cache::warm, 1000);
  EXPECT_THAT(device.calls, ElementsAre("work", "close", "start", "work", "work", "stop", "open"));
  EXPECT_EQ(sample.time_us, 250);
  EXPECT_EQ(sample.batch, 2);
}

TEST_F(Timed, OpensTheGateWhenALaunchFails) {
  device.refused_kernel = "work";
  EXPECT_THROW(bench.sample(1, Cache::cold, {}), RowFailure);
  EXPECT_EQ(device.calls.back(), "open");
}

TEST_F(Timed, GivesUpAGateThatDoesNotHoldAndSaysSo) {
  device.gate_holds = false;
  device.readings_us = {900, 900, 7};
  const Sample sample = bench.sample(1, Cache::cold, {});
  EXPECT_EQ(sample.time_us, 7);
  EXPECT_EQ(sample.timing, Timing::ungated);
}

TEST_F(Timed, NeverReportsAnEventThatEndsBeforeItStarts) {
  device.readings_us = {-3, 0, 12};
  EXPECT_EQ(bench.sample(1, Cache::cold, {}).time_us, 12);
  device.readings_us = {0};
  EXPECT_THROW(bench.sample(1, Cache::cold, {}), RowFailure);
}

TEST_F(Timed, UsesTheHostsClockForPageableMemory) {
  add(2, {floats(8, Role::input, Space::pageable)});
  EXPECT_EQ(bench.sample(2, Cache::cold, {}).timing, Timing::host);
  EXPECT_THAT(device.calls, ElementsAre("ws_evict", "work"));
}

TEST_F(Timed, GoesOnAfterMemoryRunsOut) {
  device.largest_allocation_bytes = 1 << 22;
  EXPECT_THROW(add(2, {floats(1 << 22, Role::input)}), OutOfMemory);
  EXPECT_EQ(bench.sample(1, Cache::cold, {}).time_us, 500);
}

}  // namespace
}  // namespace warpsweep
