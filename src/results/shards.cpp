#include "results/shards.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace warpsweep {
namespace {

using Fingerprints = std::map<std::string, std::string>;

// A shard lists only the files that its variants use, under the paths by which it reached them.
std::optional<std::string> differing_file(const Fingerprints& one, const Fingerprints& other) {
  for (const auto& [path, fingerprint] : other) {
    std::set<std::string> counterparts;
    for (const auto& [own_path, own_fingerprint] : one) {
      const bool has_moved = !one.contains(path) && !other.contains(own_path) &&
                             std::filesystem::path(own_path).filename() == std::filesystem::path(path).filename();
      if (own_path == path || has_moved) counterparts.insert(own_fingerprint);
    }
    if (!counterparts.empty() && !counterparts.contains(fingerprint)) return path;
  }
  return std::nullopt;
}

std::string options_in_words(const Results& results) {
  NamedValues options = results.options_but_timeouts();
  std::erase_if(options, [](const auto& option) { return option.first == "shard"; });
  return describe(options);
}

std::string models_in_words(const Results& results) {
  std::vector<std::string> models;
  models.reserve(results.devices.size());
  for (const DeviceInfo& device : results.devices)
    models.push_back(fmt::format("{} with {}", device.name, counted(device.units, "unit")));
  return listed(models);
}

}  // namespace

std::optional<std::string> difference_between_shards(const Results& one, const Results& other) {
  if (options_in_words(one) != options_in_words(other))
    return fmt::format("the options ({} against {})", options_in_words(one), options_in_words(other));
  if (models_in_words(one) != models_in_words(other))
    return fmt::format("the card model ({} against {})", models_in_words(one), models_in_words(other));
  if (!std::ranges::equal(one.devices, other.devices, {}, &DeviceInfo::backend, &DeviceInfo::backend))
    return "the back end";

  // The rest has to match as it does for a resume.
  const auto remainder = [](const Results& results) {
    Results rest{.tool_version = results.tool_version, .studies = results.studies};
    for (const DeviceInfo& device : results.devices)
      rest.devices.push_back({.driver = device.driver, .compiler = device.compiler});
    for (StudyRecord& study : rest.studies) study.files.clear();
    return rest;
  };
  if (auto difference = difference_in_setup(remainder(one), remainder(other))) return difference;
  for (std::size_t i = 0; i < one.studies.size(); ++i) {
    if (auto path = differing_file(one.studies[i].files, other.studies[i].files)) return path;
  }
  return std::nullopt;
}

void rename_devices(Results& results, const std::vector<DeviceInfo>& devices) {
  std::map<std::string, std::string> ids;
  for (std::size_t i = 0; i < results.devices.size(); ++i) ids[results.devices[i].id] = devices.at(i).id;
  for (Row& row : results.rows) row.device = ids[row.device];
  for (Verdict& verdict : results.verdicts) verdict.device = ids[verdict.device];
  results.devices = devices;
}

Journal adopt_merged(Results merged, Results setup) {
  if (std::ranges::count(setup.options, "shard", &NamedValues::value_type::first) > 0)
    throw InputError("--out holds merged shards; leave out --shard to race their finalists");
  if (const auto difference = difference_between_shards(merged, setup))
    throw InputError(fmt::format("--out holds merged shards, and this run differs from them in {}", *difference));
  const bool has_begun = std::ranges::any_of(merged.rows, [](const Row& row) { return !row.shard; });
  if (has_begun && !std::ranges::equal(merged.devices, setup.devices, {}, &DeviceInfo::uuid, &DeviceInfo::uuid))
    throw InputError("the race in --out began on another card; merge the shards into a new folder to race them here");
  rename_devices(merged, setup.devices);
  setup.started_at = std::move(merged.started_at);
  setup.wall_s = std::move(merged.wall_s);
  setup.shards = std::move(merged.shards);
  setup.rows = std::move(merged.rows);
  setup.verdicts = std::move(merged.verdicts);
  return Journal::from_results(std::move(setup));
}

std::string shard_caveat(const Verdict& verdict, const std::vector<Row>& rows, const std::vector<const Row*>& contest) {
  if (!verdict.best) return "";
  const auto is_foreign = [&](std::size_t i) { return rows[i].shard.has_value(); };
  if (verdict.is_complete) {
    const bool is_mixed = is_foreign(*verdict.best) || std::ranges::any_of(verdict.tied, is_foreign);
    return is_mixed ? " Not all of the leaders were timed on one card." : "";
  }
  std::set<std::optional<std::int64_t>> shards;
  for (const Row* row : contest) shards.insert(row->shard);
  if (shards.size() < 2) return "";
  std::string caveat = " These rows come from several cards or runs, and their finalists have not met on one.";
  if (std::ranges::any_of(contest, [](const Row* row) { return row->check.agrees_with.has_value(); }))
    caveat += " Outputs were compared only within each shard, so the leader may yet prove wrong.";
  return caveat;
}

}  // namespace warpsweep
