#include "commands/tune/watched_program.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"

namespace warpsweep {
namespace {

// Ctrl-C reaches the program too. A stop that was sent to this process alone is passed on after a moment.
ProgramEnd wait_for(pid_t process) {
  ProgramEnd end;
  double signal_at_s = INFINITY;
  int status = 0;
  for (int next_signal = SIGTERM; waitpid(process, &status, WNOHANG) == 0;) {
    if (take_interrupt() && !std::exchange(end.was_interrupted, true)) signal_at_s = monotonic_s() + 0.5;
    if (monotonic_s() > signal_at_s) {
      kill(process, std::exchange(next_signal, SIGKILL));
      signal_at_s += 5;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  end.was_interrupted |= take_interrupt();
  end.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return end;
}

}  // namespace

ProgramEnd run_watched(const CaptureRequest& request, const std::filesystem::path& folder) {
  const Command command = watched({request.command}, request, folder);
  std::map<int, int> streams;
  if (request.keeps_stdout_free) streams[STDOUT_FILENO] = STDERR_FILENO;
  return wait_for(reported_as<InputError>([&] { return spawn(command, streams, Attachment::attached); }));
}

}  // namespace warpsweep
