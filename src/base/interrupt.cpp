#include "base/interrupt.h"

#include <atomic>
#include <csignal>

namespace warpsweep {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int /*signal*/) { stop_requested = true; });
    if (before == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);  // As nohup asked.
  }
}

bool take_interrupt() { return stop_requested.exchange(false); }

void throw_if_interrupted() {
  if (stop_requested) throw Interrupted();
}

}  // namespace warpsweep
