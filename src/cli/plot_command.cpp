#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/plot/plot.h"

namespace warpsweep {

void add_plot_command(CLI::App& app, Invocation& invocation) {
  const auto request = std::make_shared<PlotRequest>();
  const auto run = [=, &invocation] {
    const PlotOutcome outcome = plot(*request);
    if (!outcome.warnings.empty()) print_message(outcome.warnings);
    invocation.print(invocation.json ? outcome.json : outcome.text);
  };
  CLI::App& command = add_command(
      app, "plot", "Draw saved results as figures and one HTML report",
      {"plot blur-results", "plot laptop server --format svg --out figures", "plot blur-results card"}, run);
  command.add_option("results", request->results, "Result folders, their results.json, or a probe.json")
      ->type_name("RESULT")
      ->required();
  command.add_option("--format", request->format, "Of the figures (default png)")
      ->type_name("png|svg|pdf")
      ->check(CLI::IsMember({"png", "svg", "pdf"}).description(""));
  command.add_option("--out", request->out, "Where to write (default: the first result's folder)")->type_name("DIR");
  command.add_flag("--time", request->shows_time, "Show time even where throughput is known");
}

}  // namespace warpsweep
