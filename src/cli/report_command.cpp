#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/enum_names.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/tune/summary.h"
#include "report/dispatch_header.h"
#include "report/dispatch_rules.h"
#include "report/results_text.h"
#include "report/winner_macros.h"
#include "results/formats.h"
#include "results/result_folder.h"
#include "results/selection.h"
#include "results/t4_format.h"
#include "study/config/axis_reader.h"
#include "study/config/overrides.h"
#include "study/model/memory_names.h"

namespace warpsweep {
namespace {

struct ReportOptions {
  std::vector<std::string> paths;
  double loss_percent = 5;
  std::string format = "table";
  std::vector<std::string> statuses;
  Overrides axes;
  RowFilter filter;
};

std::string formatted(const Results& results, const std::string& format, std::size_t top) {
  const std::map<std::string, std::function<std::string(const Results&)>> printers{
      {"table", [&](const Results& all) { return results_text(all, {.has_color = stdout_has_color(), .top = top}); }},
      {"markdown", [&](const Results& all) { return results_text(all, {.is_markdown = true, .top = top}); }},
      {"csv", results_csv},
      {"json", results_json},
      {"t4", results_t4},
      {"header", winner_header},
      {"flags", winner_flags},
  };
  std::vector<std::string> names{"dispatch"};
  for (const auto& [name, print] : printers) {
    if (name == format) return print(results);
    names.push_back(name);
  }
  throw InputError(unknown_name("format", format, names));
}

RowFilter filter_of(const ReportOptions& options) {
  RowFilter filter = options.filter;
  filter.devices = comma_separated(filter.devices);
  for (const std::string& shape : comma_separated(options.axes.work_groups))
    filter.work_groups.push_back(parse_shape(shape));
  for (const std::string& memory : comma_separated(options.axes.memory))
    filter.memory.push_back(name_of(parse_space(memory)));
  for (const std::string& status : comma_separated(options.statuses))
    filter.statuses.push_back(parse_enum<Status>("status", status));
  filter.axes = axis_values_of(options.axes.sets);
  return filter;
}

void report_dispatch(const ReportOptions& options, Invocation& invocation) {
  if (options.filter.top || options.filter.only_fastest || !options.statuses.empty())
    throw InputError("a dispatch table weighs all the rows; leave out --top, --fastest and --status");
  std::vector<Results> all;
  for (const std::string& path : options.paths) {
    const Results& results = all.emplace_back(selected(load_results(path), filter_of(options)));
    if (!results.complete || !results.shards.empty())
      print_message(fmt::format("the winners in {} may yet prove slower or wrong; 'run --resume' settles them", path));
  }
  const double loss = options.loss_percent / 100;
  const DispatchRules rules(all);
  const std::vector<Dispatch> studies =
      plan_dispatch(all, loss, [&](const Row& row, const DeviceInfo* device) { return rules.allow(row, device); });
  for (const Dispatch& study : studies) {
    for (const Dispatch::Entry& entry : study.entries) {
      if (!entry.variant)
        print_message(
            fmt::format("{} has no winner for {}, and gives NULL there", study.study, describe(entry.problem)));
    }
  }
  const DispatchHeader header = dispatch_header(studies, rules, loss);
  for (const std::string& warning : header.warnings) print_message(warning);
  invocation.print(header.text);
}

void report(const ReportOptions& options, Invocation& invocation) {
  if (lowercase(options.format) == "dispatch" && !invocation.json) return report_dispatch(options, invocation);
  if (options.paths.size() > 1) throw InputError("only --format dispatch takes several results");
  const std::string wanted = lowercase(options.format);
  const std::string format = invocation.json && wanted != "t4" ? "json" : wanted;
  const auto tuned = find_tuning(options.paths.front());
  if (tuned && (format == "table" || format == "markdown")) {
    const Tuning tuning = load_tuning(*tuned);
    invocation.print(summary_text(tuning, Extent::everything, format == "markdown"));
    for (const std::string& note : tuning.notes) print_message(note);
    if (!exists(*tuned / "results.json")) return;
    invocation.print("\n");
  }
  Results whole = load_results(tuned.value_or(options.paths.front()));
  // Before the filter, which drops a verdict along with its winner.
  const std::set<std::string> settled = whole.finished_contests();
  const Results results = selected(std::move(whole), filter_of(options));
  invocation.print(formatted(results, format, options.filter.top.value_or(SIZE_MAX)));
  if (format != "header" && format != "flags") return;
  if (const Row& row = results.rows.front(); !settled.contains(contest_key(row.device, row.study, row.problem)))
    print_message("this winner may yet prove slower or wrong; 'run --resume' settles it");
}

}  // namespace

void add_report_command(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App& command = add_command(
      app, "report", "Print a saved result again, whole or in part",
      {"report r --format markdown --top 3", "report r --study workgroup/stencil --memory shared --format csv",
       "report r --study workgroup/copy --format header"},
      [=, &invocation] { report(*options, invocation); });
  command.add_option("result", options->paths, "A result folder or its results.json; for dispatch, one for each card")
      ->required();
  command
      .add_option(
          "--format", options->format,
          "table, markdown, csv, json, t4; the winner as C macros: header, flags; a C lookup by problem: dispatch")
      ->type_name("F");
  command.add_option("--loss", options->loss_percent, "How much slower a dispatched variant may be (default 5)")
      ->type_name("PERCENT")
      ->check([](const std::string& text) {
        return std::strtod(text.c_str(), nullptr) >= 0 ? "" : "give a number of 0 or more";
      });
  add_list_option(command, "--study", options->filter.studies, "Only this study")->type_name("NAME");
  add_list_option(command, "--device", options->filter.devices, "Only these devices or back ends");
  add_list_option(command, "--work-group", options->axes.work_groups, "Only these shapes");
  add_list_option(command, "--memory", options->axes.memory, "Only these memory types");
  add_list_option(command, "--set", options->axes.sets, "Only these values of an axis")->type_name("NAME=V1,V2");
  add_list_option(command, "--status", options->statuses, "Only rows of these statuses");
  command.add_flag("--fastest", options->filter.only_fastest, "Only the winners and the rows tied with them");
  add_integer_option(
      command, "--top", 1, [=](std::int64_t count) { options->filter.top = count; },
      "Only the fastest N rows of each problem");
}

}  // namespace warpsweep
