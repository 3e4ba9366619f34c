#include "analysis/gaussian_process.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace warpsweep {
namespace {

double dot(std::span<const double> shorter, std::span<const double> longer) {
  return std::transform_reduce(shorter.begin(), shorter.end(), longer.begin(), 0.0);
}

// By a lower triangle. Those before `first` must be 0.
std::vector<double> solved(const std::vector<std::vector<double>>& factor, std::vector<double> values,
                           std::size_t first = 0) {
  for (std::size_t i = first; i < values.size(); ++i) {
    const double known = dot(std::span(values).subspan(first, i - first), std::span(factor[i]).subspan(first));
    values[i] = (values[i] - known) / factor[i][i];
  }
  return values;
}

// Never 0, so that it can divide.
double variance_of(const std::vector<double>& surprises) {
  return dot(surprises, surprises) / static_cast<double>(surprises.size()) + 1e-12;
}

// In one scaled feature. It is at most the weight, which labels that differ always reach.
template <typename Number>
Number distance_in(Number weight, Number a, Number b) {
  return std::min(weight * std::abs(a - b), weight);
}

}  // namespace

GaussianProcess::GaussianProcess(const std::vector<Prior>& priors, const std::vector<Features>& known,
                                 std::vector<double> values, const std::vector<Features>& candidates)
    : mean_(std::reduce(values.begin(), values.end()) / static_cast<double>(values.size())),
      blocks_((candidates.size() + lanes - 1) / lanes, Block{std::vector<Lanes>(priors.size())}),
      candidate_count_(candidates.size()) {
  for (std::size_t feature = 0; feature < priors.size(); ++feature) {
    constexpr double least_range = 1e-6;
    double least = INFINITY;
    double most = -least;
    for (const auto* points : {&known, &candidates}) {
      for (const Features& point : *points) {
        least = std::min(least, point[feature]);
        most = std::max(most, point[feature]);
      }
    }
    scales_.push_back(1 / std::max(priors[feature].is_label ? 0 : most - least, least_range));
    weights_.push_back(priors[feature].weight);
  }
  for (const Features& point : known) points_.push_back(scaled(point));
  for (double& value : values) value -= mean_;

  // Each weight moves towards what makes the values likeliest. So few values say little, so its guess pulls it back.
  constexpr double pull = 2;
  constexpr std::array steps{3.0, 2.0, 1.4};
  for (const double step : steps) {
    factorize();
    const std::vector<double> slopes = weight_slopes(values);
    for (std::size_t feature = 0; feature < priors.size(); ++feature)
      weights_[feature] *=
          slopes[feature] > pull * std::log(weights_[feature] / priors[feature].weight) ? step : 1 / step;
    factor_.clear();
  }
  factorize();
  surprises_ = solved(factor_, std::move(values));

  for (std::size_t i = 0; i < candidates.size(); ++i) {
    for (std::size_t feature = 0; feature < priors.size(); ++feature)
      blocks_[i / lanes].features[feature][i % lanes] = static_cast<float>(candidates[i][feature] * scales_[feature]);
  }
}

Features GaussianProcess::scaled(Features point) const {
  std::ranges::transform(point, scales_, point.begin(), std::multiplies{});
  return point;
}

// It falls slowly, so that a point also tells of those that share only a few of its features.
double GaussianProcess::likeness(const Features& a, const Features& b) const {
  double distance = 0;
  for (std::size_t feature = 0; feature < a.size(); ++feature)
    distance += distance_in(weights_[feature], a[feature], b[feature]);
  return 1 / (1 + distance);
}

// Adds the rows that the factor lacks.
void GaussianProcess::factorize() {
  constexpr double noise = 0.03;  // As a share of the variance.
  while (factor_.size() < points_.size()) {
    std::vector<double> row(factor_.size());
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = likeness(points_[row.size()], points_[i]);
    row = solved(factor_, std::move(row));
    row.push_back(std::sqrt(std::max(1 - dot(row, row), 0.0) + noise));
    factor_.push_back(std::move(row));
  }
}

// Of the values' log likelihood, by each weight's logarithm (Rasmussen and Williams, equation 5.9).
std::vector<double> GaussianProcess::weight_slopes(const std::vector<double>& values) const {
  const std::vector<double> surprises = solved(factor_, values);
  const double variance = variance_of(surprises);
  std::vector<std::vector<double>> inverse;  // Of the factor, by columns.
  std::vector<double> shares;
  std::vector<double> slopes(weights_.size());
  for (std::size_t a = 0; a < points_.size(); ++a) {
    std::vector<double> unit(points_.size());
    unit[a] = 1;
    inverse.push_back(solved(factor_, std::move(unit), a));
    shares.push_back(dot(inverse[a], surprises));
    for (std::size_t b = 0; b < a; ++b) {
      const double precision = dot(std::span(inverse[a]).subspan(a), std::span(inverse[b]).subspan(a));
      const double slope =
          (precision - shares[a] * shares[b] / variance) * std::pow(likeness(points_[a], points_[b]), 2);
      for (std::size_t feature = 0; feature < slopes.size(); ++feature)
        slopes[feature] += slope * distance_in(weights_[feature], points_[a][feature], points_[b][feature]);
    }
  }
  return slopes;
}

void GaussianProcess::await(const Features& point) {
  constexpr std::size_t most_points = 512;  // Time grows with their square.
  if (points_.size() < most_points) points_.push_back(scaled(point));
}

// By the points that the block has not met yet.
void GaussianProcess::extend(Block& block) const {
  const auto each_lane = [](const auto& work) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < lanes; ++lane) work(lane);
  };
  for (std::size_t point = block.likenesses.size(); point < points_.size(); ++point) {
    Lanes sum{};
    for (std::size_t feature = 0; feature < weights_.size(); ++feature) {
      const auto weight = static_cast<float>(weights_[feature]);
      const auto own = static_cast<float>(points_[point][feature]);
      each_lane([&](std::size_t lane) { sum[lane] += distance_in(weight, block.features[feature][lane], own); });
    }
    each_lane([&](std::size_t lane) { sum[lane] = 1 / (1 + sum[lane]); });
    for (std::size_t other = 0; other < point; ++other) {
      const auto share = static_cast<float>(factor_[point][other]);
      each_lane([&](std::size_t lane) { sum[lane] -= share * block.likenesses[other][lane]; });
    }
    const auto diagonal = static_cast<float>(factor_[point][point]);
    const auto surprise = static_cast<float>(point < surprises_.size() ? surprises_[point] : 0);
    each_lane([&](std::size_t lane) {
      sum[lane] /= diagonal;
      block.mean[lane] += surprise * sum[lane];
      block.explained[lane] += sum[lane] * sum[lane];
    });
    block.likenesses.push_back(sum);
  }
}

std::vector<GaussianProcess::Forecast> GaussianProcess::forecasts() {
  factorize();
  for (Block& block : blocks_) extend(block);
  const double variance = variance_of(surprises_);
  std::vector<Forecast> all(candidate_count_);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Block& block = blocks_[i / lanes];
    all[i] = {mean_ + block.mean[i % lanes], std::sqrt(variance * std::max(1 - block.explained[i % lanes], 0.0F))};
  }
  return all;
}

}  // namespace warpsweep
