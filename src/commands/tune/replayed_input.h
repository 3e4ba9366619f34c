#pragma once

#include <filesystem>
#include <thread>

#include "base/files.h"

namespace warpsweep {

// Gives every run of a program the same standard input. A file is wound back. Anything else reaches the first run
// through a pipe, and is recorded on the way.
class ReplayedInput {
 public:
  explicit ReplayedInput(std::filesystem::path recording);

  Descriptor for_first_run();
  void end_first_run() { relay_ = {}; }
  Descriptor for_later_run() const;
  bool is_whole() const { return is_whole_; }  // False if the disk was full.

 private:
  void relay(const std::stop_token& stop, Descriptor to_program);

  std::filesystem::path recording_;
  off_t start_ = -1;  // Where a file stood.
  std::atomic<bool> is_whole_ = true;
  std::jthread relay_;
};

}  // namespace warpsweep
