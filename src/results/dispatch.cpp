#include "results/dispatch.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analysis/cover.h"
#include "base/error.h"
#include "base/invariant.h"

namespace warpsweep {
namespace {

struct MeasuredProblem {
  const Row* first = nullptr;
  const DeviceInfo* device = nullptr;
  std::vector<const Row*> eligible;
};

struct MeasuredStudy {
  std::vector<MeasuredProblem> problems;
  std::map<std::string, std::size_t> places;
};

std::string backend_in(const Row& row) { return row.device.substr(0, row.device.find(':')); }

void require_intact(const Row& row, const Row& model) {
  constexpr auto name = &NamedValues::value_type::first;
  if (!std::ranges::equal(row.problem, model.problem, {}, name, name) ||
      !std::ranges::equal(row.parameters, model.parameters, {}, name, name))
    throw InputError(fmt::format("the results of {} do not have the same axes", row.study));
  if (!row.is_timed()) return;
  const auto damage = [&](const char* what) {
    return InputError(
        fmt::format("the result is damaged: variant {} of {} is ok, but {}", row.variant, row.study, what));
  };
  if (row.objective == Objective::energy && row.energy && row.energy->energy_j <= 0)
    throw damage("has no energy above 0");
  if (std::ranges::any_of(row.work_group.sizes, [](std::int64_t size) { return size > INT_MAX; }))
    throw damage("its work-group is too large");
}

// With the card in front where there are several, and before that the back end where there are several.
std::vector<Dispatch::Entry> blank_entries(const std::vector<MeasuredProblem>& problems) {
  std::set<std::string> cards;
  std::set<std::string> backends;
  for (const MeasuredProblem& problem : problems) {
    cards.insert(problem.first->device_name);
    backends.insert(backend_in(*problem.first));
  }
  std::vector<Dispatch::Entry> entries;
  for (const MeasuredProblem& problem : problems) {
    NamedValues key = problem.first->problem;
    if (cards.size() > 1) key.emplace(key.begin(), "device", problem.first->device_name);
    if (backends.size() > 1) key.emplace(key.begin(), "backend", backend_in(*problem.first));
    entries.push_back({.problem = key, .row = problem.first, .device = problem.device});
  }
  return entries;
}

struct Losses {
  const Row* row = nullptr;
  std::map<std::size_t, double> by_problem;  // Only where it has a time.
  double worst = 0;
  double sum = 0;
};

// The best single variant first.
std::vector<Losses> losses_of_variants(const std::vector<MeasuredProblem>& problems) {
  const auto cost_of = [](const Row& row) { return present(row.cost(), "an eligible row has a cost"); };
  std::map<std::string, Losses> by_variant;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    if (problems[i].eligible.empty()) continue;
    const double least = cost_of(*std::ranges::min(problems[i].eligible, {}, &Row::cost));
    for (const Row* row : problems[i].eligible) {
      Losses& losses =
          by_variant[fmt::format("{} {} {}", row->work_group.text(), row->memory, describe(row->parameters))];
      losses.row = row;
      double& loss = losses.by_problem.try_emplace(i, INFINITY).first->second;
      loss = std::min(loss, cost_of(*row) / least - 1);
    }
  }
  std::multimap<std::tuple<std::ptrdiff_t, double, double>, Losses> ranked;
  for (auto& [name, losses] : by_variant) {
    for (const auto& [problem, loss] : losses.by_problem) {
      losses.worst = std::max(losses.worst, loss);
      losses.sum += loss;
    }
    const std::tuple rank(-std::ssize(losses.by_problem), losses.worst, losses.sum);
    ranked.emplace(rank, std::move(losses));
  }
  std::vector<Losses> all;
  all.reserve(ranked.size());
  for (auto& [rank, losses] : ranked) all.push_back(std::move(losses));
  return all;
}

// The search sees neither problems that only one variant serves, nor repeats of a choice.
std::set<std::size_t> fewest_variants(const std::vector<Losses>& variants, double allowed_loss) {
  std::map<std::size_t, std::vector<std::size_t>> servers;
  for (std::size_t variant = 0; variant < variants.size(); ++variant) {
    for (const auto& [problem, loss] : variants[variant].by_problem) {
      if (loss <= allowed_loss) servers[problem].push_back(variant);
    }
  }
  std::set<std::size_t> chosen;
  for (const auto& [problem, able] : servers) {
    if (able.size() == 1) chosen.insert(able.front());
  }
  std::set<std::vector<std::size_t>> choices;
  for (const auto& [problem, able] : servers) {
    if (std::ranges::none_of(able, [&](std::size_t variant) { return chosen.contains(variant); })) choices.insert(able);
  }
  if (choices.empty()) return chosen;
  std::vector serves(variants.size(), std::vector<bool>(choices.size()));
  for (std::size_t i = 0; const std::vector<std::size_t>& able : choices) {
    for (const std::size_t variant : able) serves[variant][i] = true;
    ++i;
  }
  for (const std::size_t variant : smallest_cover(serves)) chosen.insert(variant);
  return chosen;
}

Dispatch dispatch_for(const std::vector<MeasuredProblem>& problems, double allowed_loss) {
  const std::vector<Losses> variants = losses_of_variants(problems);
  if (variants.empty()) return {};
  Dispatch dispatch{.study = problems.front().first->study, .entries = blank_entries(problems)};
  const std::set<std::size_t> chosen = fewest_variants(variants, allowed_loss);
  for (const std::size_t variant : chosen) {
    for (const auto& [problem, loss] : variants[variant].by_problem) {
      Dispatch::Entry& entry = dispatch.entries[problem];
      if (entry.variant && entry.loss <= loss) continue;
      entry.variant = dispatch.variants.size();
      entry.loss = loss;
    }
    dispatch.variants.push_back(variants[variant].row);
  }
  if (!chosen.contains(0)) {
    dispatch.best_single = dispatch.variants.size();
    dispatch.variants.push_back(variants.front().row);
  }
  // Of two problems that are equally near, one with a winner comes first.
  const auto gaps =
      std::ranges::stable_partition(dispatch.entries, [](const auto& entry) { return entry.variant.has_value(); });
  dispatch.unserved = problems.size() - gaps.size() - variants.front().by_problem.size();
  dispatch.worst_loss = variants.front().worst;
  return dispatch;
}

void add_problem(MeasuredStudy& study, const Results& results, const std::vector<std::size_t>& contest,
                 const RowTest& may_serve) {
  const Row& first = results.rows[contest.front()];
  const auto device = std::ranges::find(results.devices, first.device, &DeviceInfo::id);
  MeasuredProblem problem{&first, device == results.devices.end() ? nullptr : &*device};
  for (const std::size_t i : contest) {
    require_intact(results.rows[i], study.problems.empty() ? first : *study.problems.front().first);
    if (may_serve(results.rows[i], problem.device)) problem.eligible.push_back(&results.rows[i]);
  }
  problem.eligible = eligible_among(problem.eligible);
  const auto [place, is_new] = study.places.emplace(
      contest_key(backend_in(first) + ":" + first.device_name, first.study, first.problem), study.problems.size());
  (is_new ? study.problems.emplace_back() : study.problems[place->second]) = std::move(problem);
}

}  // namespace

std::vector<Dispatch> plan_dispatch(const std::vector<Results>& results, double allowed_loss,
                                    const RowTest& may_serve) {
  std::map<std::string, MeasuredStudy> studies;
  for (const Results& each : results) {
    for (const std::vector<std::size_t>& contest : each.contests())
      add_problem(studies[each.rows[contest.front()].study], each, contest, may_serve);
  }
  std::vector<Dispatch> all;
  all.reserve(studies.size());
  for (const auto& [name, study] : studies) all.push_back(dispatch_for(study.problems, allowed_loss));
  std::erase_if(all, [](const Dispatch& dispatch) { return dispatch.variants.empty(); });
  if (all.empty()) throw InputError("there is no winner: no row was timed");
  return all;
}

}  // namespace warpsweep
