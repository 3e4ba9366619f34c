#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "plan/status.h"
#include "sweep/fit.h"

namespace warpsweep {

TEST(Fit, SkipsWhatTheDeviceLacks) {
  const DeviceInfo device{.backend = "opencl", .memory_bytes = 1 << 20, .max_buffer_bytes = 1 << 20};
  for (const auto& [scalar, space, words] : {std::tuple{Scalar::f64, Space::global, "no fp64"},
                                             {Scalar::f32, Space::texture, "no textures"},
                                             {Scalar::f32, Space::managed, "no managed"},
                                             {Scalar::f32, Space::constant, "constant memory"}}) {
    const Plan plan{.buffers = {{.type = {scalar}, .width = 8, .pitch_bytes = 64, .space = space}}};
    EXPECT_THAT([&] { check_fit(plan, device); }, testing::ThrowsMessage<RowFailure>(testing::HasSubstr(words)));
  }
}

}  // namespace warpsweep
