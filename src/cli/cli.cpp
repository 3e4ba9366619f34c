#include "cli/cli.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/terminal.h"
#include "process/spare_cache.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

// CLI11 says only that a word was not expected.
std::string explain_stray_word(const CLI::App& app, const CLI::ParseError& error) {
  const auto commands = app.get_subcommands();
  std::vector<std::string> stray = app.remaining(true);
  std::erase(stray, "--");
  if (stray.empty()) return fmt::format("{}; see 'warpsweep --help'", error.what());
  std::vector<std::string> valid;
  if (stray.front().starts_with("-")) {
    for (const CLI::Option* option : (commands.empty() ? app : *commands.front()).get_options()) {
      if (option->nonpositional()) valid.push_back(option->get_name());
    }
    return unknown_name("option", stray.front().substr(0, stray.front().find('=')), valid);
  }
  if (!commands.empty())
    return fmt::format("'{}' was not expected; see 'warpsweep {} --help'", stray.front(), commands.front()->get_name());
  for (const CLI::App* command : app.get_subcommands({})) valid.push_back(command->get_name());
  return unknown_name("command", stray.front(), valid);
}

void replace_unwritable_cache() {
  const auto cause = why_unwritable(cache_folder(), 1);  // One that is nearly full still serves what it holds.
  if (!cause) return;
  print_message(
      fmt::format("the cache, {}, cannot be written ({}), so nothing is kept for later runs; set XDG_CACHE_HOME",
                  cache_folder().string(), *cause));
  if (const auto spare = make_spare_cache()) setenv("XDG_CACHE_HOME", spare->c_str(), 1);
}

void parse_and_run(Invocation& invocation) {
  CLI::App app("Finds the fastest work-group size and memory type for a GPU kernel, and says why.", "warpsweep");
  app.set_version_flag("--version", fmt::format("warpsweep {}", version));
  app.formatter_fn([](const CLI::App* command, const std::string& /*name*/, CLI::AppFormatMode /*mode*/) {
    return help_text(*command);
  });
  add_json_flag(app);
  app.require_subcommand(0, 1);
  app.footer("Examples:\n  warpsweep run\n  warpsweep run --help");
  for (const auto add :
       {add_devices_command, add_list_command, add_run_command, add_tune_command, add_apply_command,
        add_capture_command, add_init_command, add_occupancy_command, add_asm_command, add_probe_command,
        add_report_command, add_explain_command, add_plot_command, add_compare_command, add_merge_command})
    add(app, invocation);
  app.parse_complete_callback([&] {
    const auto is_asked = [&](const char* command) { return app.got_subcommand(command); };
    if (std::ranges::any_of(std::array{"devices", "run", "tune", "occupancy", "asm", "probe"}, is_asked))
      replace_unwritable_cache();
  });
  try {
    std::vector<std::string> reversed(invocation.arguments.rbegin(), invocation.arguments.rend());
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw InputError(explain_stray_word(app, error));
  }
  if (app.get_subcommands().empty()) throw InputError("name a command\n" + trimmed(app.help()));
}

int report_failure(const Invocation& invocation, const std::string& message, int status) {
  print_message(message);
  if (invocation.json && !invocation.has_printed)
    std::puts(dump({{"error", message}, {"exit_status", status}}).c_str());
  return status;
}

}  // namespace

int run_cli(const std::vector<std::string>& arguments) {
  catch_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // A file past the size limit then fails like one on a full disk.
  const auto own_end = std::ranges::find(arguments, "--");  // What follows may be another program's.
  Invocation invocation{arguments, std::find(arguments.begin(), own_end, "--json") != own_end};
  try {
    parse_and_run(invocation);
    return invocation.status;
  } catch (const InputError& error) {
    return report_failure(invocation, error.what(), 2);
  } catch (const RowFailure& failure) {
    return report_failure(invocation, failure.what(), 1);
  } catch (const Interrupted& stop) {
    return report_failure(invocation, stop.what(), 130);
  } catch (const std::exception& error) {
    return report_failure(invocation, error.what(), 3);
  }
}

}  // namespace warpsweep
