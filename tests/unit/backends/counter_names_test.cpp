#include <gtest/gtest.h>

#include "backends/cuda/counter_names.h"

namespace warpsweep::cuda {

TEST(CounterNames, FollowTheChip) {
  EXPECT_EQ(name_on_chip("dram__bytes_read.sum", {"dram__bytes_read"}), "dram__bytes_read.sum");
  EXPECT_EQ(name_on_chip("dram__bytes_read.sum", {"dram__bytes_op_read"}), "dram__bytes_op_read.sum");
  EXPECT_FALSE(name_on_chip("dram__bytes_read.sum", {"lts__throughput"}));
}

}  // namespace warpsweep::cuda
