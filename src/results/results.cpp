#include "results/results.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep {

std::vector<std::vector<std::size_t>> Results::contests() const {
  std::vector<std::vector<std::size_t>> groups;
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto [position, is_new] =
        positions.emplace(contest_key(rows[i].device, rows[i].study, rows[i].problem), groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(i);
  }
  return groups;
}

// In place, since rows can take most of the memory.
void Results::keep_rows(const std::vector<std::size_t>& indexes) {
  std::vector<std::size_t> targets(rows.size(), SIZE_MAX);
  for (std::size_t i = 0; i < indexes.size(); ++i) targets[indexes[i]] = i;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    while (targets[i] != i && targets[i] != SIZE_MAX) {
      const std::size_t target = targets[i];
      std::swap(rows[i], rows[target]);
      std::swap(targets[i], targets[target]);
    }
  }
  rows.resize(indexes.size());
}

std::set<std::string> Results::finished_contests() const {
  std::set<std::string> keys;
  for (const Verdict& verdict : verdicts) {
    if (verdict.is_complete) keys.insert(contest_key(verdict.device, verdict.study, verdict.problem));
  }
  return keys;
}

NamedValues Results::options_but_timeouts() const {
  NamedValues others = options;
  std::erase_if(others, [](const auto& option) { return option.first.ends_with("timeout_s"); });
  return others;
}

bool Results::all_rows_passed() const {
  const auto ok = std::ranges::count(rows, Status::ok, &Row::status);
  return ok > 0 && ok + std::ranges::count(rows, Status::skipped, &Row::status) == std::ssize(rows);
}

std::optional<std::string> difference_in_setup(const Results& before, const Results& now) {
  if (before.tool_version != now.tool_version) return "the version of warpsweep";
  if (before.options_but_timeouts() != now.options_but_timeouts())
    return fmt::format("the options (they were {})", describe(before.options));
  const auto card = [](const DeviceInfo& device) {
    return std::tie(device.id, device.name, device.uuid, device.units);
  };
  if (!std::ranges::equal(before.devices, now.devices, {}, card, card)) return "the device";
  const auto software = [](const DeviceInfo& device) { return std::tie(device.driver, device.compiler); };
  if (!std::ranges::equal(before.devices, now.devices, {}, software, software)) return "the driver or compiler";
  if (!std::ranges::equal(before.studies, now.studies, {}, &StudyRecord::name, &StudyRecord::name))
    return "the list of studies";
  for (std::size_t i = 0; i < now.studies.size(); ++i) {
    const StudyRecord& study = now.studies[i];
    if (study.config_json != before.studies[i].config_json) return "the config from " + study.file;
    for (const auto& [name, fingerprint] : study.files) {
      const auto old = before.studies[i].files.find(name);
      if (old == before.studies[i].files.end() || old->second != fingerprint) return name;
    }
  }
  return std::nullopt;
}

}  // namespace warpsweep
