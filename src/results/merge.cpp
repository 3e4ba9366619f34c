#include "results/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "results/result_folder.h"
#include "results/shards.h"

namespace warpsweep {
namespace {

struct SavedShard {
  std::string path;
  Results results;
  std::int64_t index = 0;
  std::int64_t count = 1;  // A run that was not split is the only shard of its sweep.
};
using Shards = std::map<std::int64_t, SavedShard>;

SavedShard load_shard(const std::string& path) {
  SavedShard shard{path, load_results(path)};
  if (!shard.results.shards.empty()) throw InputError(path + " is merged already; name the shards themselves");
  NamedValues& options = shard.results.options;
  const auto option = std::ranges::find(options, "shard", &NamedValues::value_type::first);
  if (option == options.end()) return shard;
  const auto number = [](const std::string& digits) {
    std::int64_t value = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  };
  const std::vector<std::string> parts = split(option->second.display(), '/');
  if (parts.size() != 2 || number(parts[0]) < 0 || number(parts[0]) >= number(parts[1]))
    throw InputError(fmt::format("{}: its shard, '{}', is not I/N", path, option->second.display()));
  shard.index = number(parts[0]);
  shard.count = number(parts[1]);
  options.erase(option);
  return shard;
}

// `whole` gathers the files of all the shards, since each lists only those that it used.
void check_belongs(const SavedShard& shard, const Shards& earlier, Results& whole) {
  const SavedShard& first = earlier.begin()->second;
  if (const auto difference = difference_between_shards(whole, shard.results)) {
    throw InputError(
        fmt::format("{} and {} are not shards of one sweep: they differ in {}", first.path, shard.path, *difference));
  }
  if (shard.count != first.count) {
    throw InputError(fmt::format("{} is one of {}, but {} is one of {}", first.path, counted(first.count, "shard"),
                                 shard.path, shard.count));
  }
  if (const auto twin = earlier.find(shard.index); twin != earlier.end()) {
    throw InputError(fmt::format("shard {}/{} is repeated, in {} and {}; leave one out", shard.index, shard.count,
                                 twin->second.path, shard.path));
  }
  for (std::size_t i = 0; i < whole.studies.size(); ++i) {
    const auto& files = shard.results.studies[i].files;
    whole.studies[i].files.insert(files.begin(), files.end());
  }
}

std::vector<std::string> gaps_among(const Shards& shards) {
  const std::int64_t count = shards.begin()->second.count;
  std::vector<std::string> gaps;
  std::int64_t next = 0;
  const auto note_missing_before = [&](std::int64_t end) {
    if (end == next + 1) gaps.push_back(fmt::format("shard {}/{} is missing", next, count));
    if (end > next + 1) gaps.push_back(fmt::format("shards {0}/{2} to {1}/{2} are missing", next, end - 1, count));
    next = end + 1;
  };
  for (const auto& [index, shard] : shards) {
    note_missing_before(index);
    if (!shard.results.complete)
      gaps.push_back(fmt::format("shard {}/{} is unfinished, in {}", index, count, shard.path));
  }
  note_missing_before(count);
  return gaps;
}

void enrol_shard(Results& whole, SavedShard& shard, const std::filesystem::path& out) {
  namespace fs = std::filesystem;
  Results& part = shard.results;
  std::vector<std::string> cards;
  cards.reserve(part.devices.size());
  for (const DeviceInfo& device : part.devices) cards.push_back(trimmed(device.id + " " + device.uuid));
  whole.shards[fmt::format("{}/{}", shard.index, shard.count)] = listed(cards);
  whole.started_at = std::min(whole.started_at, part.started_at);
  for (const auto& [name, seconds] : part.wall_s) whole.wall_s[name] += seconds;

  rename_devices(part, whole.devices);
  const fs::path folder = fs::is_directory(shard.path) ? fs::path(shard.path) : fs::absolute(shard.path).parent_path();
  for (Row& row : part.rows) {
    row.shard = shard.index;
    if (!row.outputs.empty()) row.outputs = fs::relative(folder / row.outputs, fs::absolute(out));
  }
}

// Each study's variants were dealt out in turn, so taking them back in turn restores the order of its problems.
std::vector<Row> rows_in_dealt_order(Shards& shards, const std::vector<StudyRecord>& studies) {
  std::multimap<std::pair<std::ptrdiff_t, std::size_t>, Row> by_turn;
  for (auto& [index, shard] : shards) {
    std::map<std::pair<std::string, std::string>, std::size_t> turns;
    for (Row& row : shard.results.rows) {
      const std::pair place{std::ranges::find(studies, row.study, &StudyRecord::name) - studies.begin(),
                            turns[{row.device, row.study}]++};
      by_turn.emplace(place, std::move(row));
    }
  }
  std::vector<Row> rows;
  rows.reserve(by_turn.size());
  for (auto& [place, row] : by_turn) rows.push_back(std::move(row));
  return rows;
}

}  // namespace

Results merge_shards(const std::vector<std::string>& paths, const std::filesystem::path& out) {
  Shards shards;
  Results whole;
  for (const std::string& path : paths) {
    SavedShard shard = load_shard(path);
    if (shards.empty()) {
      const Results& first = shard.results;
      whole = {.tool_version = first.tool_version,
               .command = first.command,
               .options = first.options,
               .started_at = first.started_at,
               .replayed = first.replayed,
               .devices = first.devices,
               .studies = first.studies};
    } else {
      check_belongs(shard, shards, whole);
    }
    shards.emplace(shard.index, std::move(shard));
  }
  for (DeviceInfo& device : whole.devices) device.uuid.clear();  // It now stands for the model.
  whole.notes = gaps_among(shards);
  whole.complete = whole.notes.empty();
  for (auto& [index, shard] : shards) enrol_shard(whole, shard, out);
  whole.rows = rows_in_dealt_order(shards, whole.studies);
  // No contest counts as finished, which leaves its final to a resume.
  return Journal::from_results(std::move(whole)).results();
}

}  // namespace warpsweep
