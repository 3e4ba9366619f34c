#include "base/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "base/text.h"

namespace warpsweep {

Child::Child(const Command& command, const std::map<int, int>& streams, Attachment attachment, pid_t group) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry; ++entry) {
    if (!command.environment.contains(split(*entry, '=').front())) environment.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment) environment.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  for (const auto& [theirs, ours] : streams) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  if (attachment == Attachment::detached) {
    if (!streams.contains(STDIN_FILENO))
      posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  } else {
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  }
  // Its signature predates const; it changes nothing.
  const int failure = posix_spawnp(&id_, command.words.front().c_str(), &actions, &attributes,
                                   const_cast<char* const*>(c_strings(command.words).data()),
                                   const_cast<char* const*>(c_strings(environment).data()));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot start " + command.words.front());
}

Child& Child::operator=(Child&& other) noexcept {
  id_ = std::exchange(other.id_, 0);
  status_ = other.status_;
  return *this;
}

void Child::signal(int number) const {
  if (id_ > 0) kill(id_, number);
}

void Child::signal_its_group(int number) const {
  if (id_ > 0) kill(-id_, number);
}

void Child::await_end() const {
  siginfo_t unused{};
  while (id_ > 0 && waitid(P_PID, id_, &unused, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
}

int Child::reap() {
  while (id_ > 0 && waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status_;
}

std::optional<int> Child::reap_if_ended() {
  if (id_ > 0 && waitpid(id_, &status_, WNOHANG) == 0) return std::nullopt;
  id_ = 0;
  return status_;
}

}  // namespace warpsweep
