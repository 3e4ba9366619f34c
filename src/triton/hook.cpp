#include "triton/hook.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "base/scratch_folder.h"
#include "capture/json_forms.h"

namespace warpsweep::triton {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// By its name, the frames of this code are never taken for the user's.
fs::path write_code(const fs::path& work_folder) {
  constexpr std::string_view prefix = "scripts/triton_hook/";
  fs::path folder = absolute(hook_folder(work_folder)) / "site-packages";
  if (folder.string().find(':') != std::string::npos) {  // PYTHONPATH would be cut there.
    static const ScratchFolder elsewhere;
    folder = elsewhere.path() / "site-packages";
  }
  if (exists(folder)) return folder;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with(prefix) && !write_if_possible(folder / file.path.substr(prefix.size()), file.text))
      throw OutputError("cannot write to " + folder.string());
  }
  return folder;
}

const char* task_for(capture::Task task) {
  if (task == capture::Task::confirm) return "confirm";
  if (task == capture::Task::apply) return "apply";
  return task == capture::Task::survey || task == capture::Task::save ? "survey" : "time";
}

Json part_for(const std::string& id, const capture::PartOrders& part, capture::Task task) {
  Json json{{"id", id}, {"grids", Json::array()}};
  for (const capture::Proposal& candidate : part.candidates) {
    if (candidate.triton) json["configs"].push_back(*candidate.triton);
  }
  for (const capture::ClassOrders& each : part.classes) {
    if (task == capture::Task::apply && !each.is_changed) continue;
    json["grids"].push_back({{"groups", each.geometry.groups().value_or(capture::Sizes{})},
                             {"launches", each.launches},
                             {"matters", each.matters}});
  }
  return json;
}

}  // namespace

fs::path hook_folder(const fs::path& work_folder) { return work_folder / "triton"; }

Command hooked(Command command, const capture::Orders& orders, const Search& search, const fs::path& run_folder) {
  Json json{{"task", task_for(orders.task)},
            {"max_bytes", orders.rule.max_bytes},
            {"names_kernels", !orders.rule.kernel_pattern.empty()},
            {"most_configs", search.most_configs},
            {"jobs", search.jobs},
            {"timeout_s", search.timeout_s},
            {"parts", Json::array()}};
  for (const auto& [id, parts] : orders.kernels) {
    for (const capture::PartOrders& part : parts) {
      if (Json own = part_for(id, part, orders.task); own.contains("configs")) json["parts"].push_back(std::move(own));
    }
  }
  write_atomically(run_folder / "triton-orders.json", json.dump());
  command.prepend_to("PYTHONPATH", write_code(run_folder.parent_path()));
  return command;
}

}  // namespace warpsweep::triton
