#include "commands/tune/program_runs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "commands/tune/group_witness.h"

namespace warpsweep {
namespace {

// The program gets each signal once, as it would alone, and ends in its own time.
EndedRun wait_for(Child process, GroupWitness& witness, Progress& progress) {
  EndedRun run;
  const double start_s = monotonic_s();
  while (!process.reap_if_ended()) {
    if (const int signal = take_interrupt(); signal != 0) {
      run.was_interrupted = true;
      if (!witness.saw_a_signal()) process.signal(signal);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    const double before_s = std::exchange(run.wall_s, monotonic_s() - start_s);
    progress.advance(run.wall_s - before_s, "the program");
  }
  run.was_interrupted |= take_interrupt() != 0;
  const int status = process.reap();
  run.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return run;
}

}  // namespace

ProgramRuns::ProgramRuns(UserProgram program, std::filesystem::path work_folder, bool may_repeat, triton::Search search)
    : command_{std::move(program.command)},
      keeps_stdout_free_(program.keeps_stdout_free),
      work_folder_(std::move(work_folder)),
      may_repeat_(may_repeat),
      search_(search) {
  if (may_repeat && fcntl(STDIN_FILENO, F_GETFD) >= 0) input_.emplace(work_folder_ / "input");
}

EndedRun ProgramRuns::run(const capture::Orders& orders, const std::map<int, int>& streams, Progress& progress) {
  const std::filesystem::path folder = work_folder_ / fmt::format("run-{}", ++count_);
  reported_as<OutputError>([&] { create_directories(folder); });
  const Command command = triton::hooked(watched(command_, orders, folder), orders, search_, folder);
  GroupWitness witness;
  EndedRun ended = wait_for(reported_as<InputError>([&] { return Child(command, streams, Attachment::attached); }),
                            witness, progress);
  ended.profile = read_profile(folder);
  ended.triton = triton::read_tallies(folder);
  return ended;
}

EndedRun ProgramRuns::first(const capture::Orders& orders) {
  std::map<int, int> streams;
  if (keeps_stdout_free_) streams[STDOUT_FILENO] = STDERR_FILENO;
  Progress unseen;  // The program has the screen.
  if (!may_repeat_) return run(orders, streams, unseen);
  const NamedFiles named(command_);
  const Descriptor input = input_ ? input_->for_first_run() : Descriptor();
  if (input_) streams[STDIN_FILENO] = input.number();
  EndedRun ended = run(orders, streams, unseen);
  if (input_) input_->end_first_run();
  first_s_ = ended.wall_s;
  if (input_ && !input_->is_whole()) doubt_ = "its input could not be recorded";
  if (auto doubt = named.doubt()) doubt_ = std::move(doubt);
  if (ended.exit_status != 0) doubt_ = fmt::format("it ended with status {}", ended.exit_status);
  return ended;
}

EndedRun ProgramRuns::again(const capture::Orders& orders, Progress& progress) {
  const Descriptor nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
  const Descriptor input = later_input();
  progress.expect(first_s_);
  return run(orders,
             {{STDIN_FILENO, input.number() >= 0 ? input.number() : nowhere.number()},
              {STDOUT_FILENO, nowhere.number()},
              {STDERR_FILENO, nowhere.number()}},
             progress);
}

}  // namespace warpsweep
