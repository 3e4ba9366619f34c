#pragma once

#include "base/child.h"

namespace warpsweep {

// Tells a signal to the whole process group, such as a terminal's Ctrl-C, from one to this process alone. No signal
// says which it is, so an idle child waits to be ended by the first kind.
class GroupWitness {
 public:
  GroupWitness() { start(); }
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;
  ~GroupWitness();

  bool saw_a_signal();  // Since it was last asked. The answer "no" takes half a second.

 private:
  void start();

  Child child_;
};

}  // namespace warpsweep
