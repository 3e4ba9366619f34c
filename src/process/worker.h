#pragma once

#include "process/child_process.h"
#include "process/protocol.h"
#include "process/retry.h"

namespace warpsweep {

struct Deadlines {
  double run_s = 30;
  double compile_s = 120;
};

// The command that a worker runs under, such as a sanitizer's. Mostly empty.
using Wrapper = std::vector<std::string>;

// The main process's end of a worker.
class Worker {
 public:
  explicit Worker(Deadlines deadlines, const Wrapper& wrapper = {});

  void send(const protocol::Request& request) { process_.send(protocol::encode(request)); }

  void limit_runs_to(double run_s) { deadlines_.run_s = run_s; }
  // The next answer. A failure, a crash or a missed deadline throws RowFailure, and may end the worker.
  // What no variant is to blame for throws PassingFault or, if it lasts as a missing library does, NoDeviceError.
  protocol::Reply receive(const std::stop_token& stop = {});

  template <class Answer = protocol::Done>
  Answer ask(const protocol::Request& request) {
    send(request);
    return std::get<Answer>(receive());
  }

  bool is_alive() const { return is_alive_; }
  void end();
  void release();        // Ends it, and waits until its device is free.
  std::string finish();  // Lets it end by itself, so that a wrapper prints its findings, and gives all the output.
  std::string take_output() { return process_.take_output(); }

 private:
  [[noreturn]] void fail(ChildProcess::Outcome outcome, Phase phase);
  void throw_if_passing(std::string message, bool is_passing);

  Deadlines deadlines_;
  std::optional<std::filesystem::path> spare_cache_;
  ChildProcess process_;
  bool is_wrapped_;
  bool is_alive_ = true;
};

}  // namespace warpsweep
