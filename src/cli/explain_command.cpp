#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "report/explanation_text.h"
#include "results/json_fields.h"
#include "results/result_folder.h"

namespace warpsweep {
namespace {

struct ExplainOptions {
  std::string path;
  std::optional<std::size_t> row;
};

void explain(const ExplainOptions& options, Invocation& invocation) {
  const Results results = load_results(options.path);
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
  add_integer_option(
      command, "--row", 0, [=](std::int64_t index) { options->row = index; }, "That row of the results, from 0");
}

}  // namespace warpsweep
