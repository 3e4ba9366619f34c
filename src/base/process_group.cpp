#include "base/process_group.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <system_error>

namespace warpsweep {
namespace {

// Only another process can act after a SIGKILL. This one leads the group, and kills it once its socket is closed.
// It is a shell so that killing warpsweep by name spares it. A command such as `timeout` moves to a group of its own.
constexpr const char* guard_script =
    "trap '' HUP INT QUIT TERM PIPE; echo; read command <&1 && read end <&1; "
    "kill -s KILL -- ${command:+-$command} 0";

}  // namespace

ProcessGroup::ProcessGroup() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  lifeline_ = Descriptor(ends[0]);
  {
    const Descriptor theirs(ends[1]);
    guard_ = Child({.words = {"/bin/sh", "-c", guard_script}, .environment = {{"command", ""}}},
                   {{STDOUT_FILENO, theirs.number()}, {STDERR_FILENO, theirs.number()}}, Attachment::detached);
  }
  // Or its start would overlap the command's, which is timed.
  for (char ready = 0; read(lifeline_.number(), &ready, 1) < 0 && errno == EINTR;) {
  }
}

void ProcessGroup::start(const Command& command, const std::map<int, int>& streams) {
  command_ = Child(command, streams, Attachment::detached, guard_.id());
  const std::string line = fmt::format("{}\n", command_.id());
  send(lifeline_.number(), line.data(), line.size(), MSG_NOSIGNAL);
}

void ProcessGroup::end() {
  guard_.signal_its_group(SIGKILL);
  command_.signal(SIGKILL);
  command_.signal_its_group(SIGKILL);
  guard_.reap();
}

int ProcessGroup::reap() {
  end();
  return command_.reap();
}

}  // namespace warpsweep
