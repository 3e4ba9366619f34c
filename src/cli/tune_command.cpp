#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "backends/table.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/tune/summary.h"
#include "commands/tune/tune.h"

namespace warpsweep {
namespace {

// A line for each step, and a bar while it lasts.
class TerminalSteps : public Steps {
 public:
  Progress& begin(const std::string& step) override {
    progress_.reset();
    print_message(step);
    return progress_.emplace();
  }

 private:
  std::optional<TerminalProgress> progress_;
};

std::string no_kernels_message() {
  std::vector<std::string> titles;
  std::string obstacles;
  for (const Backend& backend : all_backends()) {
    if (backend.capture_environment) titles.push_back(backend.title);
    if (const auto obstacle = backend.capture_obstacle ? backend.capture_obstacle() : std::nullopt)
      obstacles += "\n" + *obstacle;
  }
  return fmt::format("no launch was seen; only {} kernels can be captured{}", listed(titles), obstacles);
}

void print_notes(const Tuning& tuning) {
  if (tuning.program_exit_status != 0)
    print_message(fmt::format("the program ended with status {}", tuning.program_exit_status));
  for (const std::string& note : tuning.notes) print_message(note);
}

void print_outcome(const TuneOutcome& outcome, Invocation& invocation) {
  if (invocation.json) {
    invocation.print(tuning_json(outcome.tuning));
  } else if (!outcome.tuning.kernels.empty()) {
    invocation.print(summary_text(outcome.tuning, Extent::one_screen));
  }
  if (outcome.stopped_by) std::rethrow_exception(outcome.stopped_by);
}

void capture_and_print(CaptureRequest request, Invocation& invocation) {
  request.program.keeps_stdout_free = invocation.json;
  const TuneOutcome outcome = capture_program(request);
  print_notes(outcome.tuning);
  if (outcome.tuning.kernels.empty() && !outcome.stopped_by) print_message(no_kernels_message());
  print_outcome(outcome, invocation);
  invocation.status = outcome.tuning.program_exit_status;
}

// The shapes go into the configs, as far as each kernel can take them.
std::vector<Shape> take_shapes(Overrides& overrides) {
  std::vector<Shape> shapes;
  if (!overrides.has_auto_shapes()) {
    for (const std::string& text : comma_separated(overrides.work_groups))
      shapes.push_back(located("--work-group", [&] { return parse_shape(text); }));
  }
  if (std::ranges::count(shapes, 0, &Shape::total) > 0) throw LocatedError("--work-group", "a size must be at least 1");
  overrides.work_groups.clear();
  return shapes;
}

std::string for_a_shell(const std::string& word) { return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'"; }

std::string next_step(const TuneOutcome& outcome, const TuneRequest& request) {
  const Tuning& tuning = outcome.tuning;
  if (request.source && tuning.constants && tuning.constants->patch)
    return fmt::format("Run this, and then build everything anew:\n  patch -p1 -d {} -i {}",
                       for_a_shell(request.source->source), for_a_shell(absolute(outcome.home / patch_file)));
  if (std::ranges::any_of(tuning.kernels, [](const KernelSummary& kernel) { return kernel.confirmed == true; }))
    return "'warpsweep apply' runs the unchanged program with the confirmed edits.";
  return "'warpsweep explain' says what bounds a kernel.";
}

void tune_and_print(TuneRequest request, Invocation& invocation) {
  request.capture.program.keeps_stdout_free = invocation.json;
  request.capture.shapes = take_shapes(request.sweep.overrides);
  request.sweep.command = invocation.arguments;
  const TuneOutcome outcome = [&] {
    TerminalSteps steps;
    return tune(request, steps);
  }();
  print_notes(outcome.tuning);
  if (outcome.tuning.kernels.empty() && !outcome.stopped_by) throw NoDeviceError(no_kernels_message());
  print_outcome(outcome, invocation);
  invocation.status = outcome.has_failed ? 1 : 0;
  if (invocation.json) return;
  invocation.print(
      fmt::format("\nSaved in {}. {}\n", printable(outcome.home.string()), printable(next_step(outcome, request))));
}

void add_capture_options(CLI::App& command, CaptureRequest& request) {
  command.add_option("program", request.program.command, "After --: the program and its arguments")->required();
  command
      .add_option_function<std::string>(
          "--out", [&](const std::string& path) { request.out = path; }, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  command
      .add_option("--kernel", request.rule.kernel_pattern,
                  "Save the kernels whose names match (default: the costliest)")
      ->type_name("REGEX");
  add_integer_option(
      command, "--launch", 1, [&](std::int64_t number) { request.rule.launch = number; },
      "Which launch of each kernel to save (default: by their cost)");
  add_integer_option(
      command, "--max-bytes", 0, [&](std::int64_t bytes) { request.rule.max_bytes = bytes; },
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
  const auto request = std::make_shared<TuneRequest>();
  const auto source = std::make_shared<constants::BuildRequest>();
  CLI::App& command =
      add_command(app, "tune", "Find the fastest shape for each kernel of a program, and confirm it there",
                  {"tune --out tuned -- ./app input.png", "tune --out tuned --kernel blur -- python3 app.py",
                   "tune --out tuned --source . --build make -- ./app"},
                  [=, &invocation] {
                    if (!source->source.empty() || !source->build.empty()) request->source = *source;
                    tune_and_print(*request, invocation);
                  });
  add_capture_options(command, request->capture);
  add_integer_option(
      command, "--runs", 1, [=](std::int64_t count) { request->runs = count; },
      "How often the program may run (default 3). With 1, nothing is confirmed in it");
  CLI::Option* tree = command
                          .add_option_function<std::string>(
                              "--source", [=](const std::string& path) { source->source = path; },
                              "Also tune the constants of this source, in copies of it")
                          ->type_name("DIR");
  CLI::Option* build = command.add_option("--build", source->build, "The shell command that builds the program there")
                           ->type_name("COMMAND");
  add_number_option(
      command, "--rtol", 0, [=](double share) { request->rtol = share; },
      "By what share floats may differ with other constants (default: by rounding)");
  command.get_option("--rtol")->type_name("SHARE")->needs(tree);
  tree->needs(build);
  build->needs(tree);
  add_list_option(command, "--device", request->sweep.devices,
                  "Where to sweep (default: the device that the program used)")
      ->type_name("ID");
  add_list_option(command, "--work-group", request->sweep.overrides.work_groups,
                  "Shapes to try, such as 32,32x4,128 (default: auto)");
  add_measuring_options(command, request->sweep);
}

}  // namespace warpsweep
