#include "whole_program/execution.h"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <future>
#include <map>
#include <system_error>
#include <utility>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/passing_fault.h"
#include "base/process_group.h"
#include "base/text.h"
#include "base/tool.h"
#include "plan/whole_program.h"
#include "process/child_process.h"

namespace warpsweep {
namespace {

// A thread of its own notes the time of its end. Its whole group is killed when this is destroyed.
class TimedProcess {
 public:
  TimedProcess(const Command& command, const std::map<int, int>& streams) {
    group_.start(command, streams);
    end_ = std::async(std::launch::async, [this] {
      group_.await_end();
      return monotonic_s();
    });
  }
  TimedProcess(const TimedProcess&) = delete;
  TimedProcess& operator=(const TimedProcess&) = delete;
  ~TimedProcess() { finish(); }

  bool ends_within(double time_s) const {
    return end_.wait_for(std::chrono::duration<double>(time_s)) == std::future_status::ready;
  }
  double wall_s() const { return end_.get() - start_s_; }

  // Returns the status as waitpid gives it.
  int finish() {
    group_.end();
    end_.wait();
    return group_.reap();
  }

 private:
  ProcessGroup group_;
  double start_s_ = monotonic_s();
  std::shared_future<double> end_;
};

// A compiler's first error matters most, and a program's last words.
std::string excerpt_of(const std::string& printed, Status failure) {
  constexpr std::size_t longest = 2000;
  const std::size_t start = failure == Status::compile_error ? 0 : printed.size() - std::min(printed.size(), longest);
  const std::string text = trimmed(printed.substr(start, longest));
  return text.empty() ? "" : "\n" + text;
}

TimedProcess start(const Command& command, const MemoryFile& output, const MemoryFile& errors, int input,
                   Status on_failure) {
  std::map<int, int> streams{{STDOUT_FILENO, output.number()}, {STDERR_FILENO, errors.number()}};
  if (input >= 0) streams[STDIN_FILENO] = input;
  try {
    return {command, streams};
  } catch (const std::system_error& error) {
    throw RowFailure(on_failure, error.what());
  }
}

}  // namespace

std::string in_folder(const std::string& text, const std::string& folder) {
  return boost::replace_all_copy(text, folder_mark, folder);
}

Command in_folder(Command command, const std::string& folder) {
  for (std::string& word : command.words) word = in_folder(word, folder);
  for (auto& [name, value] : command.environment) value = in_folder(value, folder);
  return command;
}

Execution execute(const Command& command, Status on_failure, double timeout_s, const std::stop_token& stop, int input) {
  constexpr double slice_s = 0.05;
  constexpr off_t most_output_bytes = 1 << 30;
  const std::string name = std::filesystem::path(command.words.front()).filename();
  const MemoryFile output;
  const MemoryFile errors;
  TimedProcess process = start(command, output, errors, input, on_failure);
  for (int slices = 1; !process.ends_within(slice_s); ++slices) {
    throw_if_interrupted();
    if (stop.stop_requested()) throw Interrupted();
    if (slices * slice_s > timeout_s) {
      throw RowFailure(Status::timeout, fmt::format("{} did not end within {} s; raise {}", name, timeout_s,
                                                    on_failure == Status::fault ? "--timeout" : "--compile-timeout"));
    }
    if (lseek(output.number(), 0, SEEK_CUR) + lseek(errors.number(), 0, SEEK_CUR) > most_output_bytes)
      throw RowFailure(on_failure, name + " printed more than 1 GiB");
  }
  const int status = process.finish();
  throw_if_interrupted();
  if (status == 0) return {output.read(), 1e6 * process.wall_s(), errors.read()};
  const std::string printed = errors.read();
  const std::string message = fmt::format("{} failed ({}){}", name, describe_end(status),
                                          excerpt_of(printed.empty() ? output.read() : printed, on_failure));
  if (was_killed_from_outside(status) || tells_of_full_disk(message)) throw PassingFault(message, on_failure);
  throw RowFailure(on_failure, message);
}

}  // namespace warpsweep
