#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace warpsweep {

// Calls `work` with each number below `count`, on all cores. What one call throws is thrown once all have ended.
void in_parallel(std::size_t count, const auto& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads;
  while (threads.size() < std::min<std::size_t>(count, std::max(std::thread::hardware_concurrency(), 1U))) {
    threads.push_back(std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    }));
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace warpsweep
