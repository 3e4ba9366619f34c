#pragma once

#include <sys/types.h>

#include <optional>
#include <utility>

#include "base/command.h"

namespace warpsweep {

// A detached process has no input unless `streams` gives one, and a group of its own, so it misses the terminal's
// Ctrl-C.
enum class Attachment { attached, detached };

// A process that this one has started. Once it is reaped its id may go to another, so it gets no more signals.
// Statuses are as waitpid gives them. Its owner decides whether to kill it or to wait.
class Child {
 public:
  Child() = default;
  explicit Child(pid_t forked) : id_(forked) {}
  // `streams` maps the child's descriptors to this process's. A detached one joins `group`, if that is given.
  // Throws std::system_error.
  Child(const Command& command, const std::map<int, int>& streams, Attachment attachment, pid_t group = 0);
  Child(Child&& other) noexcept : id_(std::exchange(other.id_, 0)), status_(other.status_) {}
  Child& operator=(Child&& other) noexcept;

  pid_t id() const { return id_; }  // 0 once it is reaped.
  void signal(int number) const;
  void signal_its_group(int number) const;

  void await_end() const;  // Without reaping it.
  int reap();              // Waits for its end.
  std::optional<int> reap_if_ended();

 private:
  pid_t id_ = 0;
  int status_ = 0;
};

}  // namespace warpsweep
