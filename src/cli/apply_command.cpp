#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/tune/apply.h"

namespace warpsweep {
namespace {

struct ApplyOptions {
  std::string folder;
  UserProgram program;
};

void apply_and_print(ApplyOptions options, Invocation& invocation) {
  const auto folder = find_tuning(options.folder);
  if (!folder)
    throw InputError(
        fmt::format("{} has no {}; name a folder that 'warpsweep tune' wrote", options.folder, tuning_file));
  options.program.keeps_stdout_free = invocation.json;
  const Application application = apply_tuning(load_tuning(*folder), *folder, options.program);
  for (const std::string& note : application.notes) print_message(note);
  invocation.json ? invocation.print(application_json(application)) : print_message(application_text(application));
  invocation.status = application.exit_status;
}

}  // namespace

void add_apply_command(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<ApplyOptions>();
  CLI::App& command =
      add_command(app, "apply", "Run an unchanged program with the changes that tune confirmed",
                  {"apply tuned -- ./app input.png"}, [=, &invocation] { apply_and_print(*options, invocation); });
  command.add_option("folder", options->folder, "What tune wrote")->required();
  command.add_option("program", options->program.command, "After --: the program and its arguments")->required();
}

}  // namespace warpsweep
