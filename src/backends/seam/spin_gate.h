#pragma once

#include <atomic>
#include <cstdint>

#include "backends/seam/device.h"

namespace warpsweep {

// A kernel that holds its queue until the host writes a ticket to pinned memory, or until its own time limit.
class SpinGate {
 public:
  static constexpr std::int64_t flag_bytes = 2 * sizeof(std::uint32_t);

  SpinGate(Memory& flags, void* host_address) : flags_(flags), words_(static_cast<std::uint32_t*>(host_address)) {
    words_[0] = words_[1] = 0;
  }

  DeviceLaunch closing_launch(Module& support) {
    ++ticket_;
    const std::string ticket(reinterpret_cast<const char*>(&ticket_), sizeof ticket_);
    return {.module = &support, .kernel = "ws_gate", .arguments = {{.memory = &flags_}, {.bytes = ticket}}};
  }

  // False where the kernel had given up waiting.
  bool open() {
    const bool held = std::atomic_ref(words_[1]).load() != ticket_;
    std::atomic_ref(words_[0]).store(ticket_);
    return held;
  }

 private:
  Memory& flags_;
  std::uint32_t* words_;
  std::uint32_t ticket_ = 0;
};

}  // namespace warpsweep
