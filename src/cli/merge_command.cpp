#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "report/results_text.h"
#include "results/formats.h"
#include "results/merge.h"
#include "results/result_folder.h"

namespace warpsweep {
namespace {

void merge_and_print(const std::vector<std::string>& paths, const std::string& out, Invocation& invocation) {
  if (out.empty()) throw InputError("--out: name a folder");
  refuse_used_folder(out, "name another folder");
  const Results merged = merge_shards(paths, out);
  save_results(merged, out);
  for (const std::string& note : merged.notes) print_message(note);
  invocation.print(invocation.json ? results_json(merged) : results_text(merged, {.has_color = stdout_has_color()}));
  if (!merged.replayed)
    print_message(fmt::format(
        "to {}race the finalists on one card, repeat the shards' command without --shard, and with --resume --out {}",
        merged.complete ? "" : "measure the rest and ", out));
  invocation.status = merged.complete && merged.all_rows_passed() ? 0 : 1;
}

}  // namespace

void add_merge_command(CLI::App& app, Invocation& invocation) {
  const auto paths = std::make_shared<std::vector<std::string>>();
  const auto out = std::make_shared<std::string>();
  CLI::App& command =
      add_command(app, "merge", "Join the shards of a sweep that 'run --shard' split", {"merge shard-* --out merged"},
                  [=, &invocation] { merge_and_print(*paths, *out, invocation); });
  command.add_option("results", *paths, "The shards' result folders, or their results.json")->required();
  command.add_option("--out", *out, "A folder for the merged results")->required()->type_name("DIR");
}

}  // namespace warpsweep
