#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/enum_names.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/run/replay.h"
#include "report/results_text.h"
#include "results/formats.h"
#include "results/result_folder.h"
#include "study/expression/scope.h"

namespace warpsweep {
namespace {

enum class Clock { events, kernel };
constexpr auto names_of(Clock /*tag*/) { return std::array{"events", "kernel"}; }

Shard parse_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  const auto number = [&](std::size_t i) {
    return static_cast<std::size_t>(Scope().integer(Expression(parts[i], "--shard"), 0));
  };
  if (parts.size() != 2 || number(0) >= number(1))
    throw InputError(fmt::format("--shard: '{}' is not I/N with I from 0 to N-1", text));
  return {number(0), number(1)};
}

void add_search_options(CLI::App& command, SweepOptions& options) {
  add_integer_option(
      command, "--budget", 1, [&](std::int64_t variants) { options.budget = variants; },
      "Measure only this many variants of each problem");
  add_number_option(
      command, "--time-budget", 0, [&](double seconds) { options.time_budget_s = seconds; },
      "Start no more variants after this long; the problems share it");
  command
      .add_option_function<std::string>(
          "--search",
          [&](const std::string& text) {
            options.strategy = located("--search", [&] { return parse_enum<Strategy>("search", text); });
          },
          "How a budget is spent: at random (the default), or where a model expects speed")
      ->type_name("random|guided");
  command.add_flag_callback(
      "--stop-early",
      [&] {
        options.stops_early = true;
        options.strategy = Strategy::guided;
      },
      "Search as guided, and stop when more tries are unlikely to pay");
  command
      .add_option_function<std::string>(
          "--start-from",
          [&](const std::string& path) {
            options.earlier = std::make_shared<const Results>(load_results(path));
            options.strategy = Strategy::guided;
          },
          "Search as guided, from a result for another size or card")
      ->type_name("RESULT");
  command
      .add_option_function<std::string>(
          "--shard", [&](const std::string& text) { options.shard = parse_shard(text); },
          "Measure part I of N, with I from 0")
      ->type_name("I/N");
}

void add_instrument_options(CLI::App& command, SweepOptions& options) {
  command
      .add_option_function<std::string>(
          "--timing",
          [&](const std::string& text) {
            options.reads_kernel_stamps =
                located("--timing", [&] { return parse_enum<Clock>("timing", text); }) == Clock::kernel;
          },
          "By events around the run (the default), or by the card's own stamps of each kernel")
      ->type_name("events|kernel");
  command.add_flag_callback(
      "--energy", [&] { options.measures_energy = true; },
      "Measure joules and watts, in half a second for each variant");
  command
      .add_option_function<std::string>(
          "--objective",
          [&](const std::string& text) {
            options.objective = located("--objective", [&] { return parse_enum<Objective>("objective", text); });
            options.measures_energy |= options.objective == Objective::energy;
          },
          "What the winner minimises (default: time)")
      ->type_name("time|energy");
}

void sweep_and_print(const RunRequest& request, const std::string& recording, Invocation& invocation) {
  const RunOutcome outcome = [&] {
    if (!recording.empty()) return replay(recording, request);
    TerminalProgress progress;
    return run(request, progress);
  }();
  for (const std::string& note : outcome.results.notes) print_message(note);
  invocation.print(invocation.json ? results_json(outcome.results)
                                   : results_text(outcome.results, {.has_color = stdout_has_color()}));
  if (outcome.stopped_by) {
    print_message(fmt::format("to go on, repeat the command with --resume --out {}", outcome.folder.string()));
    std::rethrow_exception(outcome.stopped_by);
  }
  if (!invocation.json)
    invocation.print(fmt::format("\nSaved results.json and results.csv in {}\n", printable(outcome.folder.string())));
  // A recording's failures are its data.
  const bool has_winner = std::ranges::any_of(outcome.results.rows, &Row::is_timed);
  const bool has_passed = recording.empty() ? outcome.results.all_rows_passed() : has_winner;
  invocation.status = has_passed ? 0 : 1;
}

}  // namespace

void add_measuring_options(CLI::App& command, RunRequest& request) {
  SweepOptions& options = request.options;
  command
      .add_option_function<std::string>(
          "--cache",
          [&](const std::string& text) {
            request.overrides.cache = located("--cache", [&] { return parse_enum<Cache>("cache state", text); });
          },
          "Evict the cache before each sample, or keep it (default cold; tune keeps data that fits)")
      ->type_name("cold|warm");
  add_integer_option(
      command, "--samples", first_look,
      [&](std::int64_t count) {
        options.samples = {static_cast<std::size_t>(count), std::max<std::size_t>(count, options.samples.most_samples)};
      },
      "The least samples of every variant (default 7)");
  add_number_option(
      command, "--final-time", 0, [&](double seconds) { options.final_s = seconds; },
      "Time to separate one problem's contenders (default 0.15; on a CPU 2)");
  add_number_option(
      command, "--timeout", 0.001,
      [&](double seconds) {
        request.compile.deadlines.run_s = seconds;
        request.names_timeout = true;
      },
      "Limit on one run of a variant (default 30; less for the short kernels of tune)");
  add_number_option(
      command, "--compile-timeout", 0.001, [&](double seconds) { request.compile.deadlines.compile_s = seconds; },
      "Limit on one compile (default 120)");
  add_integer_option(
      command, "--jobs", 1, [&](std::int64_t jobs) { request.compile.jobs = jobs; },
      "Compiler processes (default: the cores)");
  command.add_flag("!--no-compile-cache", request.compile.uses_disk_cache,
                   "Neither read nor write compiled kernels on disk");
  add_integer_option(
      command, "--seed", 0, [&](std::int64_t seed) { options.seed = seed; },
      "Of the random data and of the search (default 1)");
  add_search_options(command, options);
  add_instrument_options(command, options);
  command.add_flag("!--no-explain", options.explains, "Do not look for what bounds each row");
  command.add_flag("--save-evidence", options.saves_evidence, "Write what each bound rests on to evidence.jsonl");
  command.add_flag("--counters", options.counts, "Read hardware counters, in a pass apart from timing");
}

void add_run_command(CLI::App& app, Invocation& invocation) {
  const auto request = std::make_shared<RunRequest>();
  const auto recording = std::make_shared<std::string>();
  const auto is_dry = std::make_shared<bool>(false);
  CLI::App& command = add_command(app, "run", "Sweep built-in studies or configs; by default, the study 'workgroup'",
                                  {"run", "run workgroup/stencil --work-group 64,16x16 --device all",
                                   "run blur.json --set width=640,1920 --out blur-results"},
                                  [=, &invocation] {
                                    request->command = invocation.arguments;
                                    if (!*is_dry) return sweep_and_print(*request, *recording, invocation);
                                    TerminalProgress progress;
                                    const auto count =
                                        static_cast<std::int64_t>(count_requested_variants(*request, progress));
                                    invocation.print(invocation.json ? fmt::format("{{\"variants\": {}}}\n", count)
                                                                     : counted(count, "variant") + "\n");
                                  });
  command.add_option("studies", request->studies, "Names from 'warpsweep list', or config files");
  add_list_option(command, "--device", request->devices,
                  device_examples() +
                      ", all, or twins for the best card through every back end (default: the best GPU, else a CPU)")
      ->type_name("ID");
  add_axis_options(command, request->overrides);
  add_measuring_options(command, *request);
  CLI::Option* out = command
                         .add_option_function<std::string>(
                             "--out", [=](const std::string& path) { request->out = path; },
                             "The result folder (default: a new one under results/)")
                         ->type_name("DIR");
  command.add_flag("--resume", request->resumes, "Go on with the run in --out")->needs(out);
  command.add_flag("--save-outputs", request->options.saves_outputs,
                   "Save every variant's inputs and outputs there as .npy");
  command.add_flag(
      "--check", request->checks,
      "Look for races and bad accesses at a small size, under Oclgrind or compute-sanitizer, in place of timing");
  command.add_flag("--dry-run", *is_dry, "Count the variants, and compile nothing");
  CLI::Option* replays =
      command.add_option("--replay", *recording, "Search a T4 file, a Kernel Tuner cache or a result, with no device")
          ->type_name("FILE");
  for (const char* live : {"studies", "--device", "--set", "--work-group", "--memory", "--cache", "--timing",
                           "--counters", "--resume", "--save-outputs", "--check", "--dry-run"})
    replays->excludes(live);
}

}  // namespace warpsweep
