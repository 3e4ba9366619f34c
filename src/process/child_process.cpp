#include "process/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/passing_fault.h"
#include "process/framing.h"

namespace warpsweep {
namespace {

std::atomic<bool> awaits_children = true;

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command,
                           const std::optional<std::filesystem::path>& cache_home) {
  const auto failure = [&] {
    return NoDeviceError(fmt::format("cannot start {}: {}", command.front(), system_error_text()));
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw failure();
  socket_ = Descriptor(ends[0]);
  const Descriptor child_socket(ends[1]);
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure();
  output_pipe_ = Descriptor(ends[0]);
  const Descriptor child_output(ends[1]);
  fcntl(output_pipe_.number(), F_SETFL, O_NONBLOCK);

  // What a kernel or a compiler prints must not reach our standard output.
  const std::map<int, int> streams{{STDOUT_FILENO, child_output.number()},
                                   {STDERR_FILENO, child_output.number()},
                                   {worker_socket, child_socket.number()}};
  Command child{command};
  if (cache_home) child.environment["XDG_CACHE_HOME"] = *cache_home;
  // The terminal's Ctrl-C would look like a kernel's fault.
  child_ = reported_as<NoDeviceError>([&] { return Child(child, streams, Attachment::detached); });
}

ChildProcess::~ChildProcess() {
  kill();
  if (awaits_children) wait();
}

void stop_awaiting_children() { awaits_children = false; }

void ChildProcess::kill() const { child_.signal_its_group(SIGKILL); }

int ChildProcess::wait() {
  kill();
  return child_.reap();
}

void ChildProcess::send(std::string_view message) {
  unsent_ += framed(message);
  send_pending();
}

void ChildProcess::send_pending() {
  if (unsent_.empty()) return;
  const ssize_t sent = ::send(socket_.number(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent > 0) unsent_.erase(0, sent);
}

void ChildProcess::read_output() {
  std::array<char, 65536> chunk{};
  const ssize_t count = read(output_pipe_.number(), chunk.data(), chunk.size());
  if (count == 0) output_pipe_ = Descriptor();
  if (count > 0) output_.append(chunk.data(), count);
  if (output_.size() > output_limit_) output_.erase(0, output_.size() - output_limit_);
}

ChildProcess::Outcome ChildProcess::receive(std::string& message, double timeout_s, const std::stop_token& stop) {
  constexpr double slice_s = 0.05;
  // Only slices spent waiting count, so that Ctrl-Z and `fg` do not look like a hung kernel.
  for (double waited_s = 0;;) {
    throw_if_interrupted();
    if (stop.stop_requested()) throw Interrupted();
    if (auto frame = take_frame(received_)) {
      message = std::move(*frame);
      return Outcome::message;
    }
    if (waited_s > timeout_s) return Outcome::timed_out;
    std::array<pollfd, 2> watched{{{socket_.number(), static_cast<short>(POLLIN | (unsent_.empty() ? 0 : POLLOUT))},
                                   {output_pipe_.number(), POLLIN}}};
    const double start_s = monotonic_s();
    poll(watched.data(), watched.size(), static_cast<int>(std::min(slice_s, timeout_s - waited_s) * 1000) + 1);
    waited_s += std::min(monotonic_s() - start_s, 2 * slice_s);
    if (watched[1].revents != 0) read_output();
    send_pending();
    std::array<char, 65536> chunk;
    const ssize_t count = recv(socket_.number(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (count > 0) received_.append(chunk.data(), count);
    if (count == 0 || (count < 0 && errno == ECONNRESET)) return Outcome::ended;
  }
}

bool ChildProcess::let_finish(double timeout_s) {
  socket_ = Descriptor();
  for (const double deadline_s = monotonic_s() + timeout_s; output_pipe_.number() >= 0;) {
    throw_if_interrupted();
    if (monotonic_s() > deadline_s) return false;
    pollfd watched{output_pipe_.number(), POLLIN};
    if (poll(&watched, 1, 50) > 0) read_output();
  }
  child_.await_end();
  return true;
}

std::string ChildProcess::take_output() {
  if (output_pipe_.number() >= 0) read_output();
  return std::exchange(output_, "");
}

std::string describe_end(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return fmt::format("exit status {}", WEXITSTATUS(wait_status));
  return was_killed_from_outside(wait_status) ? std::string(killed_from_outside) : sigdescr_np(WTERMSIG(wait_status));
}

}  // namespace warpsweep
