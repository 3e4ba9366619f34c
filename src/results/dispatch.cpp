#include "results/dispatch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/cover.h"
#include "base/error.h"

namespace warpsweep {
namespace {

using ContestRows = std::vector<const Row*>;

std::string backend_in(const Row& row) { return row.device.substr(0, row.device.find(':')); }

std::vector<std::string> axis_names(const Row& row) {
  std::vector<std::string> names;
  for (const NamedValues* axes : {&row.problem, &row.parameters}) {
    for (const auto& [name, value] : *axes) names.push_back(name);
    names.emplace_back();
  }
  return names;
}

// With its back end in front, where a card was measured through several.
NamedValues key_of(const Row& row, const std::vector<ContestRows>& contests) {
  NamedValues key = row.problem;
  const auto differ_in = [&](const auto& part) {
    return std::ranges::any_of(contests, [&](const ContestRows& other) { return part(*other.front()) != part(row); });
  };
  if (differ_in([](const Row& each) { return each.device_name; })) key.emplace(key.begin(), "device", row.device_name);
  if (differ_in(backend_in)) key.emplace(key.begin(), "backend", backend_in(row));
  return key;
}

struct Losses {
  const Row* row = nullptr;
  std::vector<double> by_problem;  // Infinite where it has no time.

  auto rank() const {
    std::vector<double> timed = by_problem;
    const std::size_t unserved = std::erase(timed, INFINITY);
    return std::tuple(unserved, std::ranges::max(timed), std::reduce(timed.begin(), timed.end()));
  }
};

// The best single variant first.
std::vector<Losses> losses_of_variants(const std::vector<ContestRows>& contests) {
  std::map<std::string, Losses> by_variant;
  for (std::size_t i = 0; i < contests.size(); ++i) {
    const double least = std::ranges::min(contests[i], {}, &Row::cost)->cost().value_or(0);
    for (const Row* row : contests[i]) {
      Losses& losses =
          by_variant[fmt::format("{} {} {}", row->work_group.text(), row->memory, describe(row->parameters))];
      losses.row = row;
      losses.by_problem.resize(contests.size(), INFINITY);
      losses.by_problem[i] = std::min(losses.by_problem[i], row->cost().value_or(0) / least - 1);
    }
  }
  std::multimap<decltype(Losses().rank()), Losses> ranked;
  for (const auto& [name, losses] : by_variant) ranked.emplace(losses.rank(), losses);
  std::vector<Losses> all;
  all.reserve(ranked.size());
  for (const auto& [rank, losses] : ranked) all.push_back(losses);
  return all;
}

Dispatch dispatch_for(const std::vector<ContestRows>& problems, double allowed_loss) {
  std::vector<ContestRows> contests;
  std::vector<Dispatch::Entry> gaps;
  for (const ContestRows& rows : problems) {
    const ContestRows eligible = eligible_among(rows);
    eligible.empty() ? gaps.push_back({key_of(*rows.front(), problems)}) : contests.push_back(eligible);
  }
  if (contests.empty()) return {};
  const std::vector<Losses> variants = losses_of_variants(contests);
  std::vector<std::vector<bool>> serves;
  for (const Losses& variant : variants) {
    serves.emplace_back();
    for (const double loss : variant.by_problem) serves.back().push_back(loss <= allowed_loss);
  }
  const std::vector<std::size_t> chosen = smallest_cover(serves);
  Dispatch dispatch{contests.front().front()->study};
  for (const std::size_t variant : chosen) dispatch.variants.push_back(variants[variant].row);
  for (std::size_t i = 0; i < contests.size(); ++i) {
    const auto best =
        std::ranges::min_element(chosen, {}, [&](std::size_t each) { return variants[each].by_problem[i]; });
    dispatch.entries.push_back({key_of(*contests[i].front(), problems), static_cast<std::size_t>(best - chosen.begin()),
                                variants[*best].by_problem[i]});
  }
  dispatch.entries.insert(dispatch.entries.end(), gaps.begin(), gaps.end());
  dispatch.best_single = std::ranges::find(chosen, 0) - chosen.begin();
  if (dispatch.best_single == chosen.size()) dispatch.variants.push_back(variants.front().row);
  std::tie(dispatch.unserved, dispatch.worst_loss, std::ignore) = variants.front().rank();
  return dispatch;
}

void add_problem(std::vector<ContestRows>& contests, const ContestRows& rows) {
  const Row& first = *rows.front();
  if (!contests.empty() && axis_names(*contests.front().front()) != axis_names(first))
    throw InputError(fmt::format("the results of {} do not have the same axes", first.study));
  std::erase_if(contests, [&](const ContestRows& earlier) {
    const Row& row = *earlier.front();
    return row.problem == first.problem && row.device_name == first.device_name && backend_in(row) == backend_in(first);
  });
  contests.push_back(rows);
}

}  // namespace

std::vector<Dispatch> plan_dispatch(const std::vector<Results>& results, double allowed_loss) {
  std::map<std::string, std::vector<ContestRows>> studies;
  for (const Results& each : results) {
    for (const std::vector<std::size_t>& contest : each.contests()) {
      ContestRows rows;
      for (const std::size_t i : contest) rows.push_back(&each.rows[i]);
      add_problem(studies[rows.front()->study], rows);
    }
  }
  std::vector<Dispatch> all;
  all.reserve(studies.size());
  for (const auto& [name, contests] : studies) all.push_back(dispatch_for(contests, allowed_loss));
  std::erase_if(all, [](const Dispatch& dispatch) { return dispatch.variants.empty(); });
  if (all.empty()) throw InputError("there is no winner: no row was timed");
  return all;
}

}  // namespace warpsweep
