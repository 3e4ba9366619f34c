#include "base/interrupt.h"

#include <atomic>
#include <csignal>

namespace warpsweep {
namespace {

std::atomic<int> stopping_signal = 0;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int signal) { stopping_signal = signal; });
    if (before == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);  // As nohup asked.
  }
}

int take_interrupt() { return stopping_signal.exchange(0); }

void throw_if_interrupted() {
  if (stopping_signal != 0) throw Interrupted();
}

}  // namespace warpsweep
