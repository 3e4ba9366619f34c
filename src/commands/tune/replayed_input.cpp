#include "commands/tune/replayed_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/ioctl.h>
#include <array>
#include <climits>
#include <csignal>
#include <utility>

#include "base/error.h"

namespace warpsweep {
namespace {

constexpr int turn_ms = 10;

bool is_ready(int descriptor, short events) {
  pollfd watched{descriptor, events};
  return poll(&watched, 1, turn_ms) > 0;
}

// A job in the background that reads its terminal is stopped.
bool is_in_background() { return isatty(STDIN_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) != getpgrp(); }

Descriptor own_input() { return Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)); }

using Piece = std::array<char, PIPE_BUF>;  // So much can always be written without waiting.

// Leaves the bytes in the input. Below 0 unless that is a pipe.
ssize_t peek(Piece& piece) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return -1;
  const Descriptor from(ends[0]);
  const Descriptor to(ends[1]);
  const ssize_t count = tee(STDIN_FILENO, to.number(), piece.size(), SPLICE_F_NONBLOCK);
  return count > 0 ? read(from.number(), piece.data(), count) : -1;
}

// Takes peeked bytes out of the input once the program has read some of them. False if it ends without.
bool drop_once_taken(const Descriptor& to_program, Piece& piece, ssize_t count, const std::stop_token& stop) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(turn_ms))) {
    const bool has_ended = stop.stop_requested();
    int left = 0;
    if (ioctl(to_program.number(), FIONREAD, &left) != 0 || left < count)
      return read(STDIN_FILENO, piece.data(), count) == count;
    if (has_ended) return false;
  }
}

}  // namespace

ReplayedInput::ReplayedInput(std::filesystem::path recording) : recording_(std::move(recording)) {
  struct stat facts{};
  if (fstat(STDIN_FILENO, &facts) == 0 && S_ISREG(facts.st_mode)) start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
}

Descriptor ReplayedInput::for_first_run() {
  if (start_ >= 0) return own_input();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw OutputError("cannot make a pipe: " + system_error_text());
  relay_ = std::jthread([this, end = ends[1]](const std::stop_token& stop) { relay(stop, Descriptor(end)); });
  return Descriptor(ends[0]);
}

Descriptor ReplayedInput::for_later_run() const {
  if (start_ < 0) return Descriptor(open(recording_.c_str(), O_RDONLY | O_CLOEXEC));
  lseek(STDIN_FILENO, start_, SEEK_SET);
  return own_input();
}

void ReplayedInput::relay(const std::stop_token& stop, Descriptor to_program) {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  const Descriptor file(open(recording_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  Piece piece{};
  bool is_first = true;  // A program that never reads must leave the input to the next command.
  while (!stop.stop_requested()) {
    if (is_in_background()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(turn_ms));
      continue;
    }
    if (!is_ready(to_program.number(), POLLOUT) || !is_ready(STDIN_FILENO, POLLIN)) continue;
    const ssize_t peeked = std::exchange(is_first, false) ? peek(piece) : -1;
    const ssize_t count = peeked > 0 ? peeked : read(STDIN_FILENO, piece.data(), piece.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count <= 0) return;
    const std::string_view bytes(piece.data(), count);
    if (!file.write_all(bytes)) is_whole_ = false;
    if (!to_program.write_all(bytes) || (peeked > 0 && !drop_once_taken(to_program, piece, count, stop))) return;
  }
}

}  // namespace warpsweep
