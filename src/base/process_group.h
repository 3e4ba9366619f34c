#pragma once

#include <sys/types.h>

#include <map>

#include "base/files.h"
#include "base/spawn.h"

namespace warpsweep {

// A detached command and its children. They are killed when this is destroyed, or when this process ends in any way.
// A child that starts a group of its own is out of reach.
class ProcessGroup {
 public:
  ProcessGroup();  // Throws std::system_error.
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() { end(); }

  pid_t start(const Command& command, const std::map<int, int>& streams);  // Once, and as `spawn`.
  void end();  // Call it before reaping the command, whose id could then go to another process.

 private:
  Descriptor lifeline_;
  pid_t guard_ = 0;
  pid_t command_ = 0;
};

}  // namespace warpsweep
