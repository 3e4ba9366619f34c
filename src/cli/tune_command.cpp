#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "backends/table.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/tune/summary.h"

namespace warpsweep {
namespace {

std::string no_kernels_message() {
  std::vector<std::string> titles;
  for (const Backend& backend : all_backends()) {
    if (backend.capture_environment) titles.push_back(backend.title);
  }
  return fmt::format("no launch was seen; only {} kernels can be captured", listed(titles));
}

void print_summary(const Capture& capture, const Tuning* tuning, Invocation& invocation) {
  if (invocation.json) return invocation.print(summary_json(capture, tuning));
  if (!capture.kernels.empty()) invocation.print(summary_text(capture, tuning));
}

Capture capture_for(CaptureRequest request, Invocation& invocation) {
  request.keeps_stdout_free = invocation.json;
  Capture capture = capture_program(request);
  for (const std::string& problem : capture.problems) print_message(problem);
  if (capture.end.was_interrupted) {
    print_summary(capture, nullptr, invocation);
    throw Interrupted();
  }
  if (capture.end.exit_status != 0)
    print_message(fmt::format("the program ended with status {}", capture.end.exit_status));
  return capture;
}

void capture_and_print(const CaptureRequest& request, Invocation& invocation) {
  const Capture capture = capture_for(request, invocation);
  if (capture.kernels.empty()) print_message(no_kernels_message());
  print_summary(capture, nullptr, invocation);
  invocation.status = capture.end.exit_status;
}

void tune_and_print(const CaptureRequest& request, RunRequest sweep, Invocation& invocation) {
  const Capture capture = capture_for(request, invocation);
  if (capture.kernels.empty()) throw NoDeviceError(no_kernels_message());
  sweep.out = capture.home;
  sweep.command = invocation.arguments;
  const Tuning tuning = [&] {
    TerminalProgress progress;
    return tune(capture, sweep, progress);
  }();
  if (tuning.sweep && tuning.sweep->stopped_by) {
    print_message(fmt::format("the configs in {} are kept; 'warpsweep run' sweeps them", capture.home.string()));
    std::rethrow_exception(tuning.sweep->stopped_by);
  }
  print_summary(capture, &tuning, invocation);
  if (tuning.sweep && !invocation.json)
    invocation.print(
        fmt::format("\nSaved the configs, results.json and results.csv in {}\n", printable(capture.home.string())));
  invocation.status = tuning.sweep && std::ranges::none_of(tuning.proposals, &Proposal::has_failed) ? 0 : 1;
}

void add_capture_options(CLI::App& command, CaptureRequest& request) {
  command.add_option("program", request.command, "After --: the program and its arguments")->required();
  command
      .add_option_function<std::string>(
          "--out", [&](const std::string& path) { request.out = path; }, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  command
      .add_option("--kernel", request.kernel_pattern, "Save the kernels whose names match (default: the 10 costliest)")
      ->type_name("REGEX");
  add_integer_option(
      command, "--launch", 1, [&](std::int64_t number) { request.launch = number; },
      "Which launch of each kernel to save (default 1, the first)");
  add_integer_option(
      command, "--max-bytes", 0, [&](std::int64_t bytes) { request.max_bytes = bytes; },
      "Limit on all the saved buffers together (default 2**32)");
}

}  // namespace

void add_capture_command(CLI::App& app, Invocation& invocation) {
  const auto request = std::make_shared<CaptureRequest>();
  CLI::App& command = add_command(
      app, "capture", "Run a program once, list its kernels, and save a launch of each as a config",
      {"capture --out captured -- ./app input.png"}, [=, &invocation] { capture_and_print(*request, invocation); });
  add_capture_options(command, *request);
}

void add_tune_command(CLI::App& app, Invocation& invocation) {
  const auto request = std::make_shared<CaptureRequest>();
  const auto sweep = std::make_shared<RunRequest>();
  CLI::App& command =
      add_command(app, "tune", "Find the fastest shape for each kernel of a program, with no config",
                  {"tune --out tuned -- ./app input.png", "tune --out tuned --kernel blur -- python3 app.py"},
                  [=, &invocation] { tune_and_print(*request, *sweep, invocation); });
  add_capture_options(command, *request);
  add_list_option(command, "--device", sweep->devices, "Where to sweep (default: the device that the program used)")
      ->type_name("ID");
  add_list_option(command, "--work-group", sweep->overrides.work_groups,
                  "Shapes to try, such as 32,32x4,128 (default: auto)");
  add_measuring_options(command, *sweep);
}

}  // namespace warpsweep
