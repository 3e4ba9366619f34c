#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "report/comparison_text.h"
#include "results/result_folder.h"
#include "results/selection.h"
#include "study/config/overrides.h"

namespace warpsweep {
namespace {

struct CompareOptions {
  std::array<std::string, 2> paths;
  std::vector<std::string> devices;
  std::optional<double> threshold;
  bool is_markdown = false;
};

void compare_and_print(const CompareOptions& options, Invocation& invocation) {
  const std::vector<std::string> devices = comma_separated(options.devices);
  if (!devices.empty() && devices.size() != 2)
    throw InputError("--devices: name one for A and one for B, with a comma between them");
  const auto side = [&](std::size_t i) {
    Results results =
        selected(load_results(options.paths.at(i)), {.devices = devices.empty() ? devices : std::vector{devices[i]}});
    if (!results.complete) print_message(options.paths.at(i) + " is not complete");
    return results;
  };
  const Results a = side(0);
  const Results b = side(1);
  const Comparison comparison = compare(a, b, options.threshold);
  if (comparison.differs_in_timing)
    print_message(
        "the results were timed in different ways (see the rows' `timing`), which alone moves a time by some "
        "microseconds");
  invocation.print(invocation.json ? comparison_json(comparison)
                                   : comparison_text(comparison, options.is_markdown, stdout_has_color()));
  invocation.status = comparison.regressions > 0 ? 1 : 0;
}

}  // namespace

void add_compare_command(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<CompareOptions>();
  CLI::App& command = add_command(app, "compare", "Compare two results row by row; exit with 1 on a regression",
                                  {"compare yesterday today --threshold 3", "compare r r --devices cuda,opencl"},
                                  [=, &invocation] { compare_and_print(*options, invocation); });
  command.add_option("a", options->paths[0], "The earlier result: a folder or its results.json")->required();
  command.add_option("b", options->paths[1], "The later result")->required();
  add_number_option(
      command, "--threshold", 0, [=](double percent) { options->threshold = percent / 100; },
      "How much slower a row must surely be (default 5; on a CPU 50)")
      ->type_name("PERCENT");
  add_list_option(command, "--devices", options->devices, "The device of A and that of B, where a result has several")
      ->type_name("A,B");
  command.add_flag("--markdown", options->is_markdown, "Print Markdown");
}

}  // namespace warpsweep
