#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "backends/cuda/toolkit.h"
#include "base/error.h"

namespace warpsweep::cuda {

TEST(CompilerFacts, NameTheCureForACardOrDriverThatDoesNotFit) {
  const CompilerFacts compiler{"NVRTC", 12, 4, {50, 61, 90}};
  const auto fit = [&](const char* architecture, const char* driver) {
    return [=] { compiler.require_fit({.driver = driver, .architecture = architecture}); };
  };
  const auto refusal = [](const char* words) {
    return testing::ThrowsMessage<NoDeviceError>(testing::HasSubstr(words));
  };
  EXPECT_NO_THROW(fit("sm_61", "CUDA 12.0")());
  EXPECT_NO_THROW(fit("sm_90a", "")());
  EXPECT_THAT(fit("sm_120", "CUDA 13.0"), refusal("a newer CUDA Toolkit"));
  EXPECT_THAT(fit("sm_37", "CUDA 12.0"), refusal("an older CUDA Toolkit"));
  EXPECT_THAT(fit("sm_61", "CUDA 11.8"), refusal("the CUDA Toolkit 11"));
}

}  // namespace warpsweep::cuda
