#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace warpsweep {

// Parses many small texts in parallel, and hands them on in order. What `parse` throws comes out of `add` or `finish`.
template <class Item>
class ParallelReader {
 public:
  using Parse = std::function<Item(const std::string& text, std::size_t number)>;  // Numbers start at 1.

  ParallelReader(Parse parse, std::function<void(Item)> take) : parse_(std::move(parse)), take_(std::move(take)) {}

  void add(std::string text) {
    constexpr std::size_t batch_size = 512;
    texts_.push_back(std::move(text));
    if (texts_.size() == batch_size) start_batch(std::launch::async);
    if (batches_.size() > threads_) take_batch();
  }

  void finish() {
    start_batch(std::launch::deferred);
    while (!batches_.empty()) take_batch();
  }

 private:
  void start_batch(std::launch policy) {
    const std::size_t before = std::exchange(count_, count_ + texts_.size());
    batches_.push_back(std::async(policy, [this, before, texts = std::exchange(texts_, {})] {
      std::vector<Item> items;
      items.reserve(texts.size());
      for (const std::string& text : texts) items.push_back(parse_(text, before + items.size() + 1));
      return items;
    }));
  }

  void take_batch() {
    auto batch = std::move(batches_.front());
    batches_.pop_front();
    for (Item& item : batch.get()) take_(std::move(item));
  }

  Parse parse_;
  std::function<void(Item)> take_;
  std::vector<std::string> texts_;
  std::size_t count_ = 0;
  std::size_t threads_ = std::min(std::thread::hardware_concurrency(), 8U);  // Asked once, since it reads a file.
  std::deque<std::future<std::vector<Item>>> batches_;  // Last, so that they end before what they use.
};

}  // namespace warpsweep
