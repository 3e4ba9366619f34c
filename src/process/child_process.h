#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/child.h"
#include "base/files.h"

namespace warpsweep {

// A spawned program with a socket to it. It is killed, with its own children, when this is destroyed.
class ChildProcess {
 public:
  enum class Outcome { message, timed_out, ended };

  // Nothing goes through a shell. A `cache_home` becomes its XDG_CACHE_HOME. Throws NoDeviceError.
  explicit ChildProcess(const std::vector<std::string>& command,
                        const std::optional<std::filesystem::path>& cache_home = std::nullopt);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void send(std::string_view message);  // Never blocks; the rest goes out during `receive`.

  // Throws Interrupted on Ctrl-C or when asked to stop.
  Outcome receive(std::string& message, double timeout_s, const std::stop_token& stop = {});

  void kill() const;  // Without waiting for the end, which takes a while where a GPU was open.
  int wait();         // Kills it, and returns the status as waitpid gives it.

  // The end of what it wrote to its standard output and error since the last call.
  std::string take_output();
  void keep_all_output() { output_limit_ = 256U << 20U; }

  // Closes the socket, which tells a worker to end, and gathers its output until it has. False if time runs out.
  bool let_finish(double timeout_s);

 private:
  void send_pending();
  void read_output();

  Child child_;
  Descriptor socket_;
  Descriptor output_pipe_;
  std::string unsent_;
  std::string received_;
  std::string output_;
  std::size_t output_limit_ = 2000;
};

// For a program that is about to end. A killed child takes a tenth of a second to close a card.
void stop_awaiting_children();

// "Segmentation fault", "exit status 1".
std::string describe_end(int wait_status);

}  // namespace warpsweep
