#include "commands/tune/tuning.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "base/error.h"
#include "base/files.h"
#include "base/size_limits.h"
#include "base/text.h"
#include "capture/json_forms.h"
#include "commands/tune/out_folder.h"
#include "results/json_fields.h"

namespace warpsweep {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
WARPSWEEP_JSON_FORM(Advice, text, file, line, speedup_at_most, speedup_expected)
WARPSWEEP_JSON_FORM(ClassSummary, launches, total_us, geometry)
WARPSWEEP_JSON_FORM(Edit, words, saved_us, orders)

template <class Json>
void to_json(Json& json, Status status) {
  json = name_of(status);
}
template <class Json>
void from_json(const Json& json, Status& status) {
  status = parse_enum<Status>("status", json.template get<std::string>());
}

namespace constants {
WARPSWEEP_JSON_FORM(Change, name, from, to, file, line)
WARPSWEEP_JSON_FORM(Attempt, changes, status, message, total_us)
WARPSWEEP_JSON_FORM(PatchedKernel, name, ids, before_us, after_us, geometry)
WARPSWEEP_JSON_FORM(Patch, changes, before_us, after_us, runs, is_exact, kernels)
WARPSWEEP_JSON_FORM(Findings, patch, hindrance, attempts)
}  // namespace constants
// NOLINTEND(misc-use-internal-linkage)

namespace {

using Json = nlohmann::ordered_json;

void each_field(auto& kernel, bool is_tuned, auto field) {
  field("name", kernel.name);
  field("full_name", kernel.full_name);
  field("id", kernel.id);
  field("device", kernel.device);
  field("launches", kernel.launches);
  field("total_us", kernel.total_us);
  field("work_group", kernel.work_group);
  field("groups", kernel.groups);
  field("registers", kernel.registers);
  field("occupancy", kernel.occupancy);
  field("config", kernel.config);
  field("message", kernel.message);
  field("wanted", kernel.is_wanted);
  field("site", kernel.site);
  if (is_tuned) {
    field("best_work_group", kernel.best_work_group);
    field("best_groups", kernel.best_groups);
    field("best_parameters", kernel.best_parameters);
    field("speedup", kernel.speedup);
    field("confirmed", kernel.confirmed);
    field("needs_patch", kernel.needs_patch);
    field("checked_launches", kernel.checked_launches);
    field("bound", kernel.bound);
    field("reason", kernel.reason);
    field("hindrance", kernel.hindrance);
    field("caution", kernel.caution);
    field("advice", kernel.advice);
    field("row", kernel.row);
    field("edits", kernel.edits);
  }
  field("classes", kernel.classes);
}

// `apply` hands these to the program's driver.
void check_edit(const Edit& edit, const std::string& kernel) {
  constexpr std::int64_t most_threads = std::int64_t{1} << 40;
  const auto is_within = [](std::int64_t size, std::int64_t most) { return size >= 1 && size <= most; };
  const std::vector<capture::Proposal>& all = edit.orders.candidates;
  if (all.size() == 1 && is_within(std::ranges::min(all[0].work_group), 1024) &&
      is_within(capture::product_of(all[0].work_group), 1024) &&
      is_within(all[0].grid_threads.value_or(1), most_threads))
    return;
  throw InputError(fmt::format("an edit of {} needs one candidate, with 1 to 1024 threads in a group", kernel));
}

Tuning tuning_from(const Json& json) {
  if (!json.contains("version") || !json.contains("swept_share"))
    throw InputError("it is not what 'warpsweep tune' writes");
  if (json["version"] != tuning_format_version)
    throw InputError(
        fmt::format("its version is {}, and this warpsweep reads {}", json["version"].dump(), tuning_format_version));
  Tuning tuning{true, json.at("complete"), json.at("program_exit_status"), json.at("runs"), json.at("max_bytes")};
  json.at("notes").get_to(tuning.notes);
  tuning.binaries = json.value("binaries", capture::KnownBinaries());
  capture::get(json, "constants", tuning.constants);
  for (const Json& entry : json.at("kernels")) {
    KernelSummary& kernel = tuning.kernels.emplace_back();
    each_field(kernel, true, [&](const char* key, auto& value) { capture::get(entry, key, value); });
    for (const Edit& edit : kernel.edits) check_edit(edit, kernel.name);
  }
  return tuning;
}

}  // namespace

double Tuning::total_us() const {
  double sum_us = 0;
  for (const KernelSummary& kernel : kernels) sum_us += kernel.total_us;
  return sum_us;
}

double Tuning::tuned_total_us() const {
  double sum_us = 0;
  for (const KernelSummary& kernel : kernels) sum_us += kernel.total_us / kernel.speedup.value_or(1);
  return sum_us;
}

double Tuning::swept_share() const {
  double sum_us = 0;
  for (const KernelSummary& kernel : kernels) sum_us += kernel.row ? kernel.total_us : 0;
  return sum_us > 0 ? sum_us / total_us() : 0;
}

std::string tuning_json(const Tuning& tuning) {
  Json json{{"version", tuning_format_version},
            {"program_exit_status", tuning.program_exit_status},
            {"total_us", tuning.total_us()}};
  if (tuning.is_tuned) {
    json.update({{"tuned_total_us", tuning.tuned_total_us()},
                 {"swept_share", tuning.swept_share()},
                 {"runs", tuning.runs},
                 {"complete", tuning.complete},
                 {"max_bytes", tuning.max_bytes},
                 {"notes", tuning.notes},
                 {"binaries", tuning.binaries}});
    capture::put(json, "constants", tuning.constants);
  }
  json["kernels"] = Json::array();
  for (const KernelSummary& kernel : tuning.kernels) {
    Json& entry = json["kernels"].emplace_back();
    each_field(kernel, tuning.is_tuned, [&](const char* key, const auto& value) { capture::put(entry, key, value); });
  }
  return dump(json, 2) + "\n";
}

Tuning parse_tuning(std::string_view text) {
  try {
    const auto refuse_depth = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
      if (std::cmp_greater(depth, limits::nesting)) throw InputError("it is nested deeper than the limit of 64");
      return true;
    };
    return tuning_from(Json::parse(text, refuse_depth, true, true));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(std::string(message.substr(message.find("] ") + 2)));
  }
}

std::optional<std::filesystem::path> find_tuning(const std::filesystem::path& path) {
  std::error_code ignored;
  // Ours is the last, since each is taken only where the program has used the one before.
  std::optional<std::filesystem::path> found;
  for (int number = 0;; ++number) {
    const std::filesystem::path folder = number == 0 ? path : path / numbered_name(spare_home, number);
    if (!exists(folder, ignored) && !std::filesystem::exists(folder.string() + ".json", ignored)) return found;
    if (exists(folder / tuning_file, ignored)) found = folder;
  }
}

Tuning load_tuning(const std::filesystem::path& folder) {
  constexpr std::uint64_t most_bytes = 256 << 20;
  const std::string text = read_file(folder / tuning_file, most_bytes);
  refuse_wide_text(text, folder / tuning_file);
  return located(folder / tuning_file, [&] { return parse_tuning(text); });
}

}  // namespace warpsweep
