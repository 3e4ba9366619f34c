#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/tune/capture.h"
#include "commands/tune/summary.h"
#include "report/explanation_text.h"
#include "results/json_fields.h"
#include "results/result_folder.h"

namespace warpsweep {
namespace {

struct ExplainOptions {
  std::string path;
  std::optional<std::size_t> row;
  std::optional<std::string> kernel;
};

// The costliest kernel that matches, with its lines of the summary. Gives the row of its best shape, if it has one.
std::optional<std::size_t> explain_kernel(const Tuning& tuning, const std::optional<std::string>& pattern,
                                          Invocation& invocation) {
  const capture::Pattern wanted = kernel_pattern(pattern.value_or(""));
  const auto kernel = std::ranges::find_if(tuning.kernels, [&](const KernelSummary& each) {
    return pattern ? wanted.is_found_in(each.name) || wanted.is_found_in(each.full_name) : each.row.has_value();
  });
  if (kernel == tuning.kernels.end()) {
    throw InputError(pattern ? fmt::format("--kernel: no kernel matches '{}'; 'warpsweep report' lists them", *pattern)
                             : "no kernel was swept");
  }
  if (invocation.json && !kernel->row)
    throw InputError(fmt::format("{} {}", kernel->name, kernel->reason.value_or("")));
  if (!invocation.json) invocation.print(kernel_text(tuning, *kernel));
  return kernel->row;
}

void explain(ExplainOptions options, Invocation& invocation) {
  const auto tuned = find_tuning(options.path);
  if (options.kernel && !tuned)
    throw InputError(fmt::format("--kernel needs a folder that 'tune' wrote, and {} is none", options.path));
  if (tuned && !options.row) {
    options.row = explain_kernel(load_tuning(*tuned), options.kernel, invocation);
    if (!options.row) return;
  }
  const Results results = load_results(tuned.value_or(options.path));
  std::vector<std::size_t> winners;
  for (const Verdict& verdict : results.verdicts) {
    if (verdict.best) winners.push_back(*verdict.best);
  }
  if (!options.row && winners.empty())
    throw InputError(fmt::format("{} has no winner; choose a row with --row", options.path));
  const std::size_t index = options.row ? *options.row : winners.front();
  if (index >= results.rows.size())
    throw InputError(fmt::format("--row: {} has {} rows, numbered from 0", options.path, results.rows.size()));
  if (invocation.json) {
    nlohmann::ordered_json row{{"row", index}};
    row.update(json_of(results.rows[index]));
    return invocation.print(dump(row));
  }
  invocation.print(explanation_text(results, index, stdout_has_color()));
  constexpr std::ptrdiff_t most_named = 12;
  if (options.row || winners.size() == 1) return;
  const auto end = winners.begin() + std::min(std::ssize(winners), most_named);
  print_message(fmt::format("other problems have winners too: --row {}{}", fmt::join(winners.begin() + 1, end, ", "),
                            end == winners.end() ? "" : " and more"));
}

}  // namespace

void add_explain_command(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<ExplainOptions>();
  CLI::App& command =
      add_command(app, "explain", "Say why the winner, or another row, takes its time, and what to change",
                  {"explain r", "explain r --row 3"}, [=, &invocation] { explain(*options, invocation); });
  command.add_option("result", options->path, "A result folder or its results.json")->required();
  CLI::Option* const row = add_integer_option(
      command, "--row", 0, [=](std::int64_t index) { options->row = index; }, "That row of the results, from 0");
  command
      .add_option_function<std::string>(
          "--kernel", [=](const std::string& pattern) { options->kernel = pattern; },
          "In a folder of tune, the costliest kernel whose name matches")
      ->type_name("REGEX")
      ->excludes(row);
}

}  // namespace warpsweep
