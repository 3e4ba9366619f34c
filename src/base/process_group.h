#pragma once

#include <map>

#include "base/child.h"
#include "base/files.h"

namespace warpsweep {

// A detached command and its children. They are killed when this is destroyed, or when this process ends in any way.
// A child that starts a group of its own is out of reach.
class ProcessGroup {
 public:
  ProcessGroup();  // Throws std::system_error.
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() { reap(); }

  void start(const Command& command, const std::map<int, int>& streams);  // Once, and as a Child is.
  void await_end() const { command_.await_end(); }
  void end();
  int reap();  // Ends it, and gives the command's status.

 private:
  Descriptor lifeline_;
  Child guard_;
  Child command_;
};

}  // namespace warpsweep
