#include "analysis/guide.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

namespace warpsweep {
namespace {

constexpr std::size_t unguided_points = 16;
constexpr std::size_t leaders_followed = 3;
constexpr std::size_t most_candidates = 20'000;

// By rank, and steep at the top: the model should spend its cuts on the fast end, however slow the rest is.
double merit_of(std::size_t place, std::size_t count) {
  return std::pow(1 - static_cast<double>(place) / static_cast<double>(count), 3);
}

std::vector<const Features*> pointers_to(const std::vector<Features>& all) {
  std::vector<const Features*> pointers;
  pointers.reserve(all.size());
  for (const Features& each : all) pointers.push_back(&each);
  return pointers;
}

// Learns from the trials that have that figure. None where too few have.
std::optional<Forest> forest_for(const std::vector<Trial>& trials, const std::vector<Features>& features,
                                 std::mt19937_64& random, const auto& figure_of) {
  std::vector<const Features*> known;
  std::vector<double> figures;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (const std::optional<double> figure = figure_of(trials[i])) {
      known.push_back(&features[i]);
      figures.push_back(*figure);
    }
  }
  return known.size() < unguided_points / 2 ? std::nullopt : std::optional(Forest(known, figures, random));
}

}  // namespace

Guide::Guide(std::vector<Features> points, std::uint64_t seed, bool weighs_compiles)
    : points_(std::move(points)),
      openings_(points_.size()),
      is_taken_(points_.size()),
      is_near_taken_(points_.size()),
      random_(seed),
      weighs_compiles_(weighs_compiles) {
  std::iota(openings_.begin(), openings_.end(), 0);
  for (std::size_t axis = 0; !points_.empty() && axis < points_.front().size(); ++axis) {
    std::set<double> values;
    for (const Features& point : points_) values.insert(point[axis]);
    const auto is_repeated = [&](std::size_t other) {
      return std::ranges::all_of(points_, [&](const Features& point) { return point[axis] == point[other]; });
    };
    if (values.size() < 2 || std::ranges::any_of(axes_, is_repeated)) continue;
    axes_.push_back(axis);
    if (values.size() > 2 && *values.begin() > 0) size_axes_.push_back(axis);
  }
}

// Tiles and groups are products of sizes, and hardware likes powers of two.
Features Guide::features_of(std::size_t point) const {
  const Features& values = points_[point];
  Features features;
  for (const std::size_t axis : axes_) {
    if (std::ranges::count(size_axes_, axis) == 0) features.push_back(std::asinh(values[axis]));
  }
  for (auto axis = size_axes_.begin(); axis != size_axes_.end(); ++axis) {
    const auto whole = static_cast<std::uint64_t>(std::clamp(values[*axis], 1.0, 1e18));
    features.insert(features.end(), {std::log2(values[*axis]), std::log2(whole >> std::countr_zero(whole))});
    for (auto other = size_axes_.begin(); other != axis; ++other)
      features.push_back(std::log2(values[*axis] * values[*other]));
  }
  if (earlier_) features.push_back(earlier_->forecast(features).mean);
  return features;
}

void Guide::start_from(const std::map<std::size_t, double>& earlier_costs) {
  std::vector<std::size_t> ranked;
  ranked.reserve(earlier_costs.size());
  for (const auto& [point, cost] : earlier_costs) ranked.push_back(point);
  std::ranges::stable_sort(ranked, {}, [&](std::size_t point) { return earlier_costs.at(point); });
  std::vector<Features> features;
  std::vector<double> merits;
  for (const std::size_t point : ranked) {
    merits.push_back(merit_of(features.size(), ranked.size()));
    features.push_back(features_of(point));
  }
  if (ranked.empty()) return;
  earlier_.emplace(pointers_to(features), merits, random_);
  // More of its leaders would hold the search near them, which is the wrong place on another kind of card.
  for (std::size_t i = 0; i < std::min<std::size_t>(ranked.size(), 2); ++i)
    openings_.insert(openings_.begin() + static_cast<std::ptrdiff_t>(2 * i + 1), ranked[i]);
}

bool Guide::are_one_axis_apart(std::size_t a, std::size_t b) const {
  return std::ranges::count_if(axes_, [&](std::size_t axis) { return points_[a][axis] != points_[b][axis]; }) == 1;
}

bool Guide::is_near_any(std::size_t point, const std::vector<std::size_t>& others) const {
  return std::ranges::any_of(others, [&](std::size_t other) { return are_one_axis_apart(point, other); });
}

std::size_t Guide::take(std::size_t point) {
  if (is_taken_[point]) return point;
  is_taken_[point] = true;
  taken_.push_back(point);
  for (std::size_t other = 0; other < std::min(points_.size(), most_candidates + taken_.size()); ++other)
    is_near_taken_[other] = is_near_taken_[other] || are_one_axis_apart(point, other);
  return point;
}

std::vector<std::size_t> Guide::candidates(const std::vector<std::size_t>& leaders) const {
  std::vector<std::size_t> open;
  for (std::size_t point = 0; point < points_.size(); ++point) {
    if (!is_taken_[point] && (open.size() < most_candidates || is_near_any(point, leaders))) open.push_back(point);
  }
  return open;
}

// A point's promise is what the model expects of it, and as much again as it is unsure of.
void Guide::learn(const std::vector<std::size_t>& candidates, const std::vector<Trial>& ranked) {
  std::vector<Features> known;
  std::vector<double> merits;
  std::size_t resource_count = 0;
  for (const Trial& trial : ranked) {
    merits.push_back(trial.cost ? merit_of(known.size(), ranked.size()) : 0);
    known.push_back(features_of(trial.point));
    resource_count = std::max(resource_count, trial.resources.size());
  }
  const auto compile = forest_for(ranked, known, random_, [&](const Trial& trial) {
    return weighs_compiles_ && trial.compile_s > 0 ? std::optional(std::log2(trial.compile_s.value_or(1)))
                                                   : std::nullopt;
  });
  // An untried point is not compiled yet, so its resources are forecast too.
  std::vector<Forest> resources;
  for (std::size_t i = 0; i < resource_count; ++i) {
    auto forest = forest_for(ranked, known, random_, [&](const Trial& trial) {
      return i < trial.resources.size() ? std::optional(trial.resources[i]) : std::nullopt;
    });
    if (forest) resources.push_back(std::move(*forest));
  }
  const auto add_resources = [&](Features& features) {
    for (const Forest& forest : resources) features.push_back(forest.forecast(features).mean);
  };
  std::ranges::for_each(known, add_resources);
  const Forest model(pointers_to(known), merits, random_);
  trials_learnt_ = ranked.size();
  promise_.assign(points_.size(), NAN);
  for (const std::size_t point : candidates) {
    Features features = features_of(point);
    add_resources(features);
    constexpr double per_doubling = 0.03;  // Of a compile's time.
    const Forest::Forecast merit = model.forecast(features);
    promise_[point] = merit.mean + merit.spread - (compile ? per_doubling * compile->forecast(features).mean : 0);
  }
}

std::vector<std::size_t> Guide::draw(const std::vector<Trial>& trials, std::size_t count) {
  for (const Trial& trial : trials) take(trial.point);
  std::vector<std::size_t> drawn;
  for (const std::size_t point : openings_) {
    if (drawn.size() < count && !is_taken_[point]) drawn.push_back(take(point));
  }
  return drawn;
}

std::vector<std::size_t> Guide::propose(std::vector<Trial> trials, std::size_t count) {
  for (const Trial& trial : trials) take(trial.point);
  if (trials.size() < unguided_points / 2 || taken_.size() < unguided_points) return draw(trials, count);
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.cost.value_or(INFINITY); });
  std::vector<std::size_t> leaders(leaders_followed);
  for (std::size_t i = 0; i < leaders_followed; ++i) leaders[i] = trials[i].point;
  std::vector<std::size_t> open = candidates(leaders);
  // Learning takes as long as measuring several variants, and the more is known, the less one more changes.
  const bool has_news = trials.size() > trials_learnt_ + trials_learnt_ / 16;
  if (has_news || std::ranges::any_of(open, [&](std::size_t point) { return std::isnan(promise_[point]); }))
    learn(open, trials);
  std::ranges::stable_sort(open, std::greater{}, [&](std::size_t point) { return promise_[point]; });

  // Of ten tries, three lie one axis away from a leader, four away from all that were tried, and three anywhere.
  constexpr std::string_view turns = "LAPLAPLAPA";
  std::vector<std::size_t> proposed;
  while (proposed.size() < std::min(count, open.size())) {
    const char turn = turns[taken_.size() % turns.size()];
    const auto is_open = [&](std::size_t point) { return !is_taken_[point]; };
    auto best = std::ranges::find_if(open, [&](std::size_t point) {
      return is_open(point) && (turn == 'L' ? is_near_any(point, leaders) : turn == 'P' || !is_near_taken_[point]);
    });
    if (best == open.end()) best = std::ranges::find_if(open, is_open);
    proposed.push_back(take(*best));
  }
  return proposed;
}

}  // namespace warpsweep
