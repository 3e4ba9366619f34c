#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/enum_names.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/probe/probe.h"
#include "commands/probe/profile_text.h"
#include "results/result_folder.h"

namespace warpsweep {
namespace {

void probe_and_print(const std::string& device, const std::filesystem::path& out, Invocation& invocation) {
  if (!out.empty()) refuse_used_folder(out, "name another folder");
  TerminalProgress progress;
  Results results = probe_device(device, progress);
  results.command = invocation.arguments;
  for (const Row& row : results.rows) {
    if (row.status > Status::skipped)
      progress.warn(fmt::format("{}: {}: {}", row.study, name_of(row.status), row.message));
    if (row.is_disturbed) progress.warn(row.notes.back());
  }
  progress.erase_bar();
  const CardProfile profile = profile_of(results.devices.front(), results.rows);
  invocation.print(invocation.json ? profile_json(profile) : profile_text(profile));
  invocation.status = results.all_rows_passed() ? 0 : 1;
  if (out.empty()) return;
  save_results(results, out);
  write_atomically(out / "probe.json", profile_json(profile));
}

}  // namespace

void add_probe_command(CLI::App& app, Invocation& invocation) {
  const auto device = std::make_shared<std::string>();
  const auto out = std::make_shared<std::string>();
  CLI::App& command = add_command(app, "probe", "Measure the card's ceilings", {"probe", "probe --out card"},
                                  [=, &invocation] { probe_and_print(*device, *out, invocation); });
  command.add_option("--device", *device, device_examples() + " (default: the best GPU, else a CPU)")->type_name("ID");
  command.add_option("--out", *out, "Also save the rows, and the figures as probe.json, in this folder")
      ->type_name("DIR");
}

}  // namespace warpsweep
