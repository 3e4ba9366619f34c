#pragma once

#include "commands/tune/named_files.h"
#include "commands/tune/replayed_input.h"
#include "sweep/progress.h"
#include "triton/hook.h"
#include "triton/records.h"
#include "whole_program/watching.h"

namespace warpsweep {

struct UserProgram {
  std::vector<std::string> command;
  bool keeps_stdout_free = false;  // The program's output then goes to standard error.
};

struct EndedRun {
  int exit_status = 0;  // 128 and the signal's number, as in a shell, where one ended it.
  bool was_interrupted = false;
  double wall_s = 0;
  ProgramProfile profile;
  std::vector<triton::GridTally> triton;
};

// Runs a program with the capture libraries, once or several times. Throws InputError where it cannot start.
class ProgramRuns {
 public:
  ProgramRuns(UserProgram program, std::filesystem::path work_folder, bool may_repeat, triton::Search search = {});

  void move_to_copy(Command command) { command_ = std::move(command); }  // Of its tree, before the first run.

  EndedRun first(const capture::Orders& orders);
  // With the first run's input, and its output hidden.
  EndedRun again(const capture::Orders& orders, Progress& progress);

  Descriptor later_input() const { return input_ ? input_->for_later_run() : Descriptor(); }
  std::int64_t count() const { return count_; }
  // Why a second run could do harm, or would not be like the first. It continues "It was not run again: ...".
  const std::optional<std::string>& doubt() const { return doubt_; }

 private:
  EndedRun run(const capture::Orders& orders, const std::map<int, int>& streams, Progress& progress);

  Command command_;
  bool keeps_stdout_free_;
  std::filesystem::path work_folder_;
  bool may_repeat_;
  triton::Search search_;
  std::optional<ReplayedInput> input_;  // None where there is no standard input either.
  std::int64_t count_ = 0;
  double first_s_ = 0;
  std::optional<std::string> doubt_;
};

}  // namespace warpsweep
