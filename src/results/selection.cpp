#include "results/selection.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace warpsweep {
namespace {

bool is_or_contains(const std::string& wanted, const std::string& name, char separator) {
  return name == wanted || name.starts_with(wanted + separator);
}

bool has_value(const Row& row, const std::string& axis, const std::vector<std::string>& wanted) {
  for (const NamedValues* values : {&row.problem, &row.parameters}) {
    const auto found = std::ranges::find(*values, axis, &NamedValues::value_type::first);
    if (found == values->end()) continue;
    const Value& value = found->second;
    return std::ranges::any_of(wanted, [&](const std::string& text) {
      char* end = nullptr;
      return text == value.display() ||
             (value.is_number() && std::strtod(text.c_str(), &end) == value.real() && *end == '\0' && !text.empty());
    });
  }
  return false;
}

bool passes(const Row& row, const RowFilter& filter) {
  const auto allows = [](const auto& list, const auto& item) {
    return list.empty() || std::ranges::count(list, item) > 0;
  };
  const auto allows_name = [](const std::vector<std::string>& list, const std::string& name, char separator) {
    return list.empty() || std::ranges::any_of(list, [&](const std::string& wanted) {
             return is_or_contains(wanted, name, separator);
           });
  };
  return allows_name(filter.studies, row.study, '/') && allows_name(filter.devices, row.device, ':') &&
         allows(filter.memory, row.memory) && allows(filter.work_groups, row.work_group) &&
         allows(filter.statuses, row.status) && (row.rank.fastest || !filter.only_fastest) &&
         std::ranges::all_of(filter.axes, [&](const auto& axis) { return has_value(row, axis.first, axis.second); });
}

void check_filter_names(const std::vector<Row>& rows, const RowFilter& filter) {
  std::set<std::string> studies;
  std::set<std::string> devices;
  std::set<std::string> axes;
  for (const Row& row : rows) {
    studies.insert(row.study);
    devices.insert(row.device);
    for (const auto& [name, value] : row.problem) axes.insert(name);
    for (const auto& [name, value] : row.parameters) axes.insert(name);
  }
  const auto require = [](const char* kind, const std::string& wanted, const std::set<std::string>& names,
                          char separator) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return is_or_contains(wanted, name, separator); }))
      return;
    throw InputError(unknown_name(kind, wanted, {names.begin(), names.end()}));
  };
  for (const std::string& study : filter.studies) require("study", study, studies, '/');
  for (const std::string& device : filter.devices) require("device", device, devices, ':');
  for (const auto& [axis, values] : filter.axes) require("axis", axis, axes, ' ');
}

}  // namespace

Results selected(Results results, const RowFilter& filter) {
  check_filter_names(results.rows, filter);
  std::vector<std::size_t> kept;
  std::map<std::size_t, std::size_t> new_indexes;
  for (std::vector<std::size_t>& contest : results.contests()) {
    std::erase_if(contest, [&](std::size_t i) { return !passes(results.rows[i], filter); });
    if (filter.top) {
      std::ranges::stable_sort(contest, {}, [&](std::size_t i) { return results.rows[i].cost().value_or(INFINITY); });
      contest.resize(std::min(contest.size(), *filter.top));
    }
    for (const std::size_t i : contest) {
      new_indexes[i] = kept.size();
      kept.push_back(i);
    }
  }
  results.keep_rows(kept);
  std::erase_if(results.verdicts,
                [&](const Verdict& verdict) { return verdict.best && !new_indexes.contains(*verdict.best); });
  for (Verdict& verdict : results.verdicts) {
    if (verdict.best) verdict.best = new_indexes[*verdict.best];
    std::erase_if(verdict.tied, [&](std::size_t i) { return !new_indexes.contains(i); });
    for (std::size_t& i : verdict.tied) i = new_indexes[i];
  }
  return results;
}

}  // namespace warpsweep
