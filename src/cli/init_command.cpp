#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/init/config_file.h"
#include "results/json_fields.h"
#include "study/expression/blank.h"

namespace warpsweep {
namespace {

void write_config_and_print(const init::Request& request, Invocation& invocation) {
  const init::Outcome outcome = init::write_config(request);
  for (const std::string& reason : outcome.left_out) print_message("left out " + reason);
  if (!outcome.was_compiled) print_message("no compiler could be asked, so macros that the file needs may be missing");
  const std::string config = outcome.config.string();
  if (invocation.json) {
    const nlohmann::ordered_json json{{"config", config},
                                      {"kernels", outcome.kernels},
                                      {"guesses", outcome.guesses},
                                      {"blanks", outcome.blanks},
                                      {"left_out", outcome.left_out}};
    invocation.print(dump(json, 2) + "\n");
    return;
  }
  const std::string blanks =
      outcome.blanks.empty() ? "" : fmt::format(", fill in each {} ({})", blank_mark, listed(outcome.blanks));
  invocation.print(
      printable(fmt::format("Wrote {} for {}.\nCheck the {} marked \"guess\"{}, then give it to 'warpsweep run'.\n"
                            "If a program launches the kernel, 'warpsweep capture' writes a config with no guesses.\n",
                            config, listed(outcome.kernels), counted(std::ssize(outcome.guesses), "line"), blanks)));
}

}  // namespace

void add_init_command(CLI::App& app, Invocation& invocation) {
  const auto request = std::make_shared<init::Request>();
  CLI::App& command = add_command(app, "init", "Write a starting config from a kernel's signature",
                                  {"init blur.cl", "init filters.cu --kernel sobel --out sobel.json",
                                   "init relu.comp -D REAL=float --prelude common.glsl"},
                                  [=, &invocation] { write_config_and_print(*request, invocation); });
  command.add_option("file", request->kernel_file, "A kernel's or a shader's source, or a .spv module")->required();
  command.add_option("--kernel", request->kernel_name, "Only this kernel (default: a study for each)")
      ->type_name("NAME");
  command.add_option("--out", request->out, "The config, which must not exist yet (default: beside the kernel)")
      ->type_name("FILE");
  add_include_option(command, request->include_dirs);
  add_list_option(command, "-D,--define", request->defines, "A macro that the host would define")
      ->type_name("NAME=VALUE");
  add_list_option(command, "--prelude", request->preludes, "A file that the host would put before the source")
      ->type_name("FILE");
}

}  // namespace warpsweep
