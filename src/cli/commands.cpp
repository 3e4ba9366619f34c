#include "cli/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "backends/table.h"
#include "base/files.h"
#include "study/config/overrides.h"
#include "study/expression/scope.h"

namespace warpsweep {

void Invocation::print(const std::string& text) {
  has_printed = true;
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  throw OutputError("cannot write to standard output: " + system_error_text());
}

void add_json_flag(CLI::App& command) {
  command.add_flag("--json")->description("Print one JSON document, and nothing else, on standard output");
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& job,
                      const std::vector<std::string>& examples, std::function<void()> run) {
  CLI::App& command = *app.add_subcommand(name, job);
  command.footer(fmt::format("Examples:\n  warpsweep {}", fmt::join(examples, "\n  warpsweep ")));
  add_json_flag(command);
  command.final_callback(std::move(run));
  return command;
}

CLI::Option* add_list_option(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                             const std::string& help) {
  // One word at a time, or the option would swallow the study that follows it.
  return command.add_option(name, values, help)->allow_extra_args(false)->type_name("LIST");
}

// Read as expressions, so that 1e6 and 48*1024 work, and a negative or too large number is refused, not wrapped.
CLI::Option* add_integer_option(CLI::App& command, const std::string& name, std::int64_t least,
                                const std::function<void(std::int64_t)>& store, const std::string& help) {
  const auto read = [=](const std::string& text) { store(Scope().integer(Expression(text, name), least)); };
  return command.add_option_function<std::string>(name, read, help)->type_name("N");
}

CLI::Option* add_number_option(CLI::App& command, const std::string& name, double least,
                               const std::function<void(double)>& store, const std::string& help) {
  const auto read = [=](const std::string& text) {
    const double number = Scope().real(Expression(text, name));
    if (number < least) throw LocatedError(name, fmt::format("{} is below the least allowed, {}", text, least));
    store(number);
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("SECONDS");
}

void add_axis_options(CLI::App& command, Overrides& overrides) {
  add_list_option(command, "--work-group", overrides.work_groups,
                  "Shapes in place of the config's, such as 32,32x4,128, or auto");
  add_list_option(command, "--memory", overrides.memory,
                  "Memory types in place of the config's, such as global,shared");
  add_list_option(command, "--set", overrides.sets, "Values of a problem or parameter axis")->type_name("NAME=V1,V2");
}

void add_include_option(CLI::App& command, std::vector<std::string>& folders) {
  add_list_option(command, "--include-dir", folders, "Where a kernel file's headers are")->type_name("DIR");
}

std::string device_examples() {
  const std::vector<std::string> names = backend_names();
  return fmt::format("{}:0, {}", names.front(), fmt::join(names, ", "));
}

}  // namespace warpsweep
