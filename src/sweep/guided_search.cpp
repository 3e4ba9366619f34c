#include "sweep/guided_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/enum_names.h"
#include "results/majority.h"
#include "results/results.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

// A word gets a number of its own, which is not above 0, so that it is not taken for a size.
std::vector<Features> points_of(const ProblemSpace& space) {
  std::map<std::string, double> word_numbers;
  std::size_t most_parameters = 0;
  for (const Variant& variant : space.variants) most_parameters = std::max(most_parameters, variant.parameters.size());
  std::vector<Features> points;
  for (const std::int64_t chosen : space.chosen) {
    const Variant& variant = space.variants[chosen];
    Features& point =
        points.emplace_back(Features{-static_cast<double>(variant.rival), -static_cast<double>(variant.memory)});
    for (const Value& value : variant.parameters) {
      point.push_back(value.is_number() ? value.real()
                                        : -word_numbers.emplace(value.display(), word_numbers.size()).first->second);
    }
    point.resize(2 + most_parameters);
    for (const std::int64_t size : variant.work_group.sizes) point.push_back(static_cast<double>(size));
  }
  return points;
}

// In doublings, summed over the axes.
double distance_between(const NamedValues& a, const NamedValues& b) {
  double distance = 0;
  for (const auto& [name, value] : a) {
    const auto other = std::ranges::find(b, name, &NamedValues::value_type::first);
    const bool are_numbers = other != b.end() && value.is_number() && other->second.is_number();
    if (are_numbers) distance += std::abs(std::asinh(value.real()) - std::asinh(other->second.real()));
    if (!are_numbers && (other == b.end() || other->second != value)) distance += 10;
  }
  return distance;
}

// From the earlier contest that has variants in common with this one: of the same study if possible, and the nearest
// size.
std::map<std::size_t, double> earlier_costs(const ProblemSpace& space, const Results& earlier) {
  std::map<std::string, std::size_t> points;
  for (std::size_t point = 0; point < space.chosen.size(); ++point) {
    const Variant& variant = space.variants[space.chosen[point]];
    points[variant_key(parameters_of(*space.study, variant), name_of(variant.memory), variant.work_group)] = point;
  }
  std::map<std::pair<bool, double>, std::map<std::size_t, double>> by_distance;
  for (const auto& contest : earlier.contests()) {
    std::map<std::size_t, double> costs;
    for (const std::size_t i : contest) {
      const Row& row = earlier.rows[i];
      const auto point = points.find(variant_key(row.parameters, row.memory, row.work_group));
      if (point != points.end()) costs[point->second] = row.cost().value_or(INFINITY);
    }
    const Row& first = earlier.rows[contest.front()];
    if (!costs.empty())
      by_distance.try_emplace({first.study != space.study->name, distance_between(space.problem(), first.problem)},
                              costs);
  }
  return by_distance.empty() ? std::map<std::size_t, double>() : by_distance.begin()->second;
}

// Wrong variants are often the fast ones. A search that followed them would make them the majority.
Trial trial_of(std::size_t point, const Row& row, const Vote& vote) {
  Trial trial{point, vote.is_against(row) ? std::nullopt : row.cost(), row.build.compile_s};
  if (row.resources.registers)
    trial.resources = {std::asinh(*row.resources.registers), std::asinh(row.resources.spill_bytes.value_or(0)),
                       row.resources.occupancy.value_or(0)};
  return trial;
}

// If two thirds of a space are right, random draws give the wrong third such a lead once in 250 searches.
bool is_clear(const Vote& vote) {
  constexpr std::size_t clear_lead = 8;
  return vote.against_leader() == 0 || vote.for_leader >= vote.against_leader() + clear_lead;
}

}  // namespace

bool shares_variants(const ProblemSpace& space, const Results& earlier) {
  return !earlier_costs(space, earlier).empty();
}

// Where a count is the budget, a slow compile costs no more than a fast one.
GuidedSearch::GuidedSearch(const ProblemSpace& space, const SweepOptions& options)
    : space_(space), stops_early_(options.stops_early), guide_(points_of(space), options.seed, !options.budget) {
  if (options.earlier) guide_.start_from(earlier_costs(space, *options.earlier));
}

// If each try had a chance of 3 in N of a gain, N tries without one would happen once in twenty searches.
bool GuidedSearch::has_stalled(const std::vector<Trial>& trials) {
  constexpr double notable_gain = 1.02;
  constexpr std::size_t least_patience = 120;
  const auto best = std::ranges::find_if(trials, [&](const Trial& trial) { return trial.point == best_point_; });
  double best_cost = best == trials.end() ? INFINITY : best->cost.value_or(INFINITY);
  for (const Trial& trial : trials) {
    if (trial.cost.value_or(INFINITY) * notable_gain >= best_cost) continue;
    best_cost = trial.cost.value_or(INFINITY);
    best_point_ = trial.point;
    rows_at_last_gain_ = trials.size();
  }
  const std::size_t fruitless = trials.size() - rows_at_last_gain_;
  if (std::isinf(best_cost) || fruitless < std::max(least_patience, rows_at_last_gain_) ||
      trials.size() + pending_.size() >= space_.planned)
    return false;
  stop_note_ = fmt::format(
      "the search stopped by itself after {} of {} variants. The last {} gained less than 2%, so with 95% confidence "
      "fewer than 1 in {} further tries would",
      trials.size(), space_.chosen.size(), fruitless, fruitless / 3);
  return true;
}

std::vector<std::int64_t> GuidedSearch::propose(const Rows& rows, std::size_t room) {
  std::erase_if(pending_, [&](std::int64_t variant) { return rows.contains(variant); });
  std::vector<const Row*> voters;
  for (const auto& [variant, row] : rows) voters.push_back(&row);
  const Vote vote = count_votes(voters);
  std::vector<Trial> trials;
  for (std::size_t point = 0; point < space_.chosen.size(); ++point) {
    if (const auto row = rows.find(space_.chosen[point]); row != rows.end())
      trials.push_back(trial_of(point, row->second, vote));
  }
  stop_note_.clear();
  if ((stops_early_ && has_stalled(trials)) || pending_.size() >= room) return {};
  const std::size_t left = space_.planned - std::min(space_.planned, trials.size() + pending_.size());
  std::vector<std::int64_t> proposed;
  if (left == 0) return proposed;
  // The more it knows, the less one more row changes the model, and the longer the model takes.
  const std::size_t count = std::min(left, room - pending_.size() + trials.size() / 64);
  for (const std::size_t point : is_clear(vote) ? guide_.propose(std::move(trials), count) : guide_.draw(trials, count))
    proposed.push_back(space_.chosen[point]);
  pending_.insert(proposed.begin(), proposed.end());
  return proposed;
}

}  // namespace warpsweep
