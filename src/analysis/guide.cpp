#include "analysis/guide.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <span>

namespace warpsweep {
namespace {

constexpr std::size_t unguided_points = 16;
constexpr std::size_t leaders_followed = 3;
constexpr std::size_t most_candidates = 20'000;
constexpr std::size_t most_known = 256;  // The model's time grows with their square.
constexpr double usual_weight = 0.125;   // Of a feature: points that differ in one alone are still much alike.
constexpr double earlier_weight = 0.5;   // Of the forecast from earlier costs, which sums up all the others.

// By rank, and steep at the top: the model should tell the fast ones apart, however slow the rest is.
double merit_of(std::size_t place, std::size_t count) {
  return std::pow(1 - static_cast<double>(place) / static_cast<double>(count), 3);
}

std::vector<const Features*> pointers_to(const std::vector<Features>& all) {
  std::vector<const Features*> pointers;
  pointers.reserve(all.size());
  for (const Features& each : all) pointers.push_back(&each);
  return pointers;
}

// The places that the model learns from: half are the fastest, and half are spread evenly over the rest.
std::vector<std::size_t> places_to_learn(std::size_t count) {
  constexpr std::size_t half = most_known / 2;
  std::vector<std::size_t> places(std::min(count, most_known));
  for (std::size_t i = 0; i < places.size(); ++i)
    places[i] = i < half ? i : half + (i - half) * (count - half) / (places.size() - half);
  return places;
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
  for (const std::size_t axis : axes_) features.push_back(std::asinh(values[axis]));
  for (auto axis = size_axes_.begin(); axis != size_axes_.end(); ++axis) {
    const auto whole = static_cast<std::uint64_t>(std::clamp(values[*axis], 1.0, 1e18));
    features.insert(features.end(), {std::log2(values[*axis]), std::has_single_bit(whole) ? 1.0 : 0.0});
    for (auto other = size_axes_.begin(); other != axis; ++other)
      features.push_back(std::log2(values[*axis] * values[*other]));
  }
  if (earlier_) features.push_back(earlier_->forecast(features));
  return features;
}

// In the order of the features. A size has several, which share its weight.
std::vector<GaussianProcess::Prior> Guide::priors() const {
  std::vector<GaussianProcess::Prior> priors;
  priors.reserve(axes_.size());
  for (const std::size_t axis : axes_)
    priors.push_back(
        {.weight = std::ranges::count(size_axes_, axis) == 0 ? usual_weight : usual_weight / 2, .is_label = true});
  for (std::size_t i = 0; i < size_axes_.size(); ++i) {
    priors.insert(priors.end(), 2, {usual_weight});
    if (i > 0) priors.insert(priors.end(), i, {usual_weight / static_cast<double>(size_axes_.size() - 1)});
  }
  if (earlier_) priors.push_back({earlier_weight});
  return priors;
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

// One axis away from it.
bool Guide::is_near_a_leader(std::size_t point, const std::vector<Trial>& ranked) const {
  return std::ranges::any_of(std::span(ranked).first(leaders_followed), [&](const Trial& leader) {
    const auto differs = [&](std::size_t axis) { return points_[point][axis] != points_[leader.point][axis]; };
    return std::ranges::count_if(axes_, differs) == 1;
  });
}

std::size_t Guide::take(std::size_t point) {
  if (!is_taken_[point]) taken_.push_back(point);
  is_taken_[point] = true;
  return point;
}

void Guide::choose_candidates(const std::vector<Trial>& ranked) {
  candidates_.clear();
  candidate_features_.clear();
  for (std::size_t point = 0; point < points_.size(); ++point) {
    if (is_taken_[point] || (candidates_.size() >= most_candidates && !is_near_a_leader(point, ranked))) continue;
    candidates_.push_back(point);
    candidate_features_.push_back(features_of(point));
  }
}

GaussianProcess Guide::learn(const std::vector<Trial>& ranked) {
  trials_learnt_ = ranked.size();
  choose_candidates(ranked);
  std::vector<Trial> trials;
  std::vector<Features> known;
  std::vector<double> merits;
  std::size_t resource_count = 0;
  for (const std::size_t place : places_to_learn(ranked.size())) {
    const Trial& trial = trials.emplace_back(ranked[place]);
    merits.push_back(trial.cost ? merit_of(place, ranked.size()) : 0);
    known.push_back(features_of(trial.point));
    resource_count = std::max(resource_count, trial.resources.size());
  }
  const auto compile = forest_for(trials, known, random_, [&](const Trial& trial) {
    return weighs_compiles_ && trial.compile_s > 0 ? std::optional(std::log2(trial.compile_s.value_or(1)))
                                                   : std::nullopt;
  });
  constexpr double per_doubling = 0.03;  // Of a compile's time.
  handicaps_.clear();
  for (const Features& features : candidate_features_)
    handicaps_.push_back(compile ? per_doubling * compile->forecast(features) : 0);
  // An untried point is not compiled yet, so its resources are forecast too.
  std::vector<Forest> resources;
  for (std::size_t i = 0; i < resource_count; ++i) {
    auto forest = forest_for(trials, known, random_, [&](const Trial& trial) {
      return i < trial.resources.size() ? std::optional(trial.resources[i]) : std::nullopt;
    });
    if (forest) resources.push_back(std::move(*forest));
  }
  const auto with_resources = [&](Features features) {
    for (const Forest& forest : resources) features.push_back(forest.forecast(features));
    return features;
  };
  for (Features& features : known) features = with_resources(std::move(features));
  for (Features& features : candidate_features_) features = with_resources(std::move(features));
  std::vector<GaussianProcess::Prior> all_priors = priors();
  all_priors.insert(all_priors.end(), resources.size(), {usual_weight / 2});
  GaussianProcess model(all_priors, known, std::move(merits), candidate_features_);
  std::vector<bool> is_tried(points_.size());
  for (const Trial& trial : ranked) is_tried[trial.point] = true;
  for (const std::size_t point : taken_) {
    if (!is_tried[point]) model.await(with_resources(features_of(point)));
  }
  return model;
}

// Its place among the candidates. The best variant often stands apart, so doubt counts for much more than the forecast.
std::optional<std::size_t> Guide::most_promising(GaussianProcess& model, const std::vector<Trial>& ranked) const {
  constexpr double spreads = 4;
  constexpr std::size_t tries_per_close_one = 4;
  const bool stays_close = taken_.size() % tries_per_close_one == 0;
  const std::vector<GaussianProcess::Forecast> merits = model.forecasts();
  std::optional<std::size_t> best;
  std::pair<bool, double> best_promise;
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (is_taken_[candidates_[i]]) continue;
    const std::pair promise(stays_close && is_near_a_leader(candidates_[i], ranked),
                            merits[i].mean + spreads * merits[i].spread - handicaps_[i]);
    if (best && promise <= best_promise) continue;
    best = i;
    best_promise = promise;
  }
  return best;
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
  // Learning takes as long as measuring several variants, and the more is known, the less one more changes.
  if (trials.size() > trials_learnt_ + trials_learnt_ / 16) model_.reset();
  std::vector<std::size_t> proposed;
  while (proposed.size() < count && taken_.size() < points_.size()) {
    if (!model_) model_ = learn(trials);
    if (const std::optional<std::size_t> best = most_promising(*model_, trials)) {
      model_->await(candidate_features_[*best]);
      proposed.push_back(take(candidates_[*best]));
    } else {
      model_.reset();  // Its candidates are used up.
    }
  }
  return proposed;
}

}  // namespace warpsweep
