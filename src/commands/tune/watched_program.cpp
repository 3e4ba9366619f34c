#include "commands/tune/watched_program.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/error.h"
#include "base/interrupt.h"
#include "commands/tune/group_witness.h"

namespace warpsweep {
namespace {

// The program gets each signal once, as it would alone, and ends in its own time.
ProgramEnd wait_for(pid_t process, GroupWitness& witness) {
  ProgramEnd end;
  int status = 0;
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (const int signal = take_interrupt(); signal != 0) {
      end.was_interrupted = true;
      if (!witness.saw_a_signal()) kill(process, signal);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  end.was_interrupted |= take_interrupt() != 0;
  end.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return end;
}

}  // namespace

ProgramEnd run_watched(const CaptureRequest& request, const std::filesystem::path& folder) {
  const Command command = watched({request.command}, request, folder);
  std::map<int, int> streams;
  if (request.keeps_stdout_free) streams[STDOUT_FILENO] = STDERR_FILENO;
  GroupWitness witness;
  return wait_for(reported_as<InputError>([&] { return spawn(command, streams, Attachment::attached); }), witness);
}

}  // namespace warpsweep
