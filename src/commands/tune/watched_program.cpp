#include "commands/tune/watched_program.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <thread>
#include <utility>

#include "backends/table.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "capture/recording.h"

namespace warpsweep {
namespace {

std::filesystem::path library_of(const Backend& backend) {
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string name = fmt::format("libwarpsweep_{}.so", backend.name);
  std::filesystem::path installed = own.parent_path() / "lib/warpsweep" / name;
  if (exists(own / name)) return own / name;
  if (exists(installed)) return installed;
  throw NoDeviceError(fmt::format("{} is missing; install warpsweep again", installed.string()));
}

std::vector<std::string> environment_for(const CaptureRequest& request, const std::filesystem::path& folder) {
  std::map<std::string, std::string> added{{capture::folder_variable, absolute(folder)},
                                           {capture::kernel_variable, request.kernel_pattern},
                                           {capture::launch_variable, fmt::to_string(request.launch)},
                                           {capture::bytes_variable, fmt::to_string(request.max_bytes)}};
  for (const Backend& backend : all_backends()) {
    if (!backend.capture_environment) continue;
    for (const auto& [name, value] : backend.capture_environment(library_of(backend))) {
      const char* const own = std::getenv(name.c_str());
      added[name] = own && *own != '\0' ? fmt::format("{}:{}", value, own) : value;
    }
  }
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    if (!added.contains(split(*entry, '=').front())) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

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
  const std::vector<std::string> environment = environment_for(request, folder);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (request.keeps_stdout_free) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t process = 0;
  const int failure = posix_spawnp(&process, request.command.front().c_str(), &actions, nullptr,
                                   const_cast<char* const*>(c_strings(request.command).data()),
                                   const_cast<char* const*>(c_strings(environment).data()));
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw InputError(
        fmt::format("cannot start {}: {}", request.command.front(), std::generic_category().message(failure)));
  return wait_for(process);
}

}  // namespace warpsweep
