#pragma once

#include <array>

#include "analysis/forest.h"

namespace warpsweep {

// Forecasts a value at each candidate from the known points that are like it. Unlike a forest, it knows how much a
// try will teach before the result is in.
class GaussianProcess {
 public:
  // How a feature sets points apart.
  struct Prior {
    double weight = 0;      // A first guess, for the feature's whole range. The known values correct it.
    bool is_label = false;  // Then all its values are equally far apart.
  };
  struct Forecast {
    double mean = 0;
    double spread = 0;  // Large where nothing near is known or awaited.
  };

  GaussianProcess(const std::vector<Prior>& priors, const std::vector<Features>& known, std::vector<double> values,
                  const std::vector<Features>& candidates);

  // Its value is on the way, so the spread around it shrinks.
  void await(const Features& point);

  // In the candidates' order.
  std::vector<Forecast> forecasts();

 private:
  // Candidates go in blocks of floats, so that their loops become vector instructions and stay in the cache.
  static constexpr std::size_t lanes = 16;
  using Lanes = std::array<float, lanes>;
  struct Block {
    std::vector<Lanes> features;
    std::vector<Lanes> likenesses;  // To each point, solved by the factor.
    Lanes mean{};
    Lanes explained{};  // The share of the variance.
  };

  Features scaled(Features point) const;
  double likeness(const Features& a, const Features& b) const;
  void factorize();
  std::vector<double> weight_slopes(const std::vector<double>& values) const;
  void extend(Block& block) const;

  std::vector<double> scales_;
  std::vector<double> weights_;
  std::vector<Features> points_;             // Scaled: the known ones, then the awaited.
  std::vector<std::vector<double>> factor_;  // Cholesky's, of their likenesses.
  std::vector<double> surprises_;            // The values less their mean, solved by the factor.
  double mean_ = 0;
  std::vector<Block> blocks_;
  std::size_t candidate_count_;
};

}  // namespace warpsweep
