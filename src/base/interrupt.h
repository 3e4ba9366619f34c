#pragma once

#include <exception>

namespace warpsweep {

struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

// From here on, Ctrl-C, SIGTERM and SIGHUP ask for an orderly stop.
void catch_interrupts();
void throw_if_interrupted();

// For work that must be wound up first: the signal that asked for a stop, or 0. It is then forgotten.
int take_interrupt();

}  // namespace warpsweep
