#pragma once

#include <map>
#include <optional>

#include "analysis/forest.h"
#include "analysis/gaussian_process.h"

namespace warpsweep {

// What is known of a point that was tried.
struct Trial {
  std::size_t point = 0;
  std::optional<double> cost;  // Its time or energy. None where it failed.
  std::optional<double> compile_s;
  Features resources;  // Such as its registers. Empty where they are unknown.
};

// Chooses the points of a space that are worth trying next. The first ones go in their given order.
class Guide {
 public:
  // A point has a number for each axis. Those above 0 may be sizes, whose products and powers of two matter too.
  Guide(std::vector<Features> points, std::uint64_t seed, bool weighs_compiles);

  // The costs of some points on another card, or at another size.
  void start_from(const std::map<std::size_t, double>& earlier_costs);

  // Never a point that was tried or proposed before. Fewer than `count` only where none is left.
  std::vector<std::size_t> propose(std::vector<Trial> trials, std::size_t count);

  // Likewise, but in the given order, whatever the trials show.
  std::vector<std::size_t> draw(const std::vector<Trial>& trials, std::size_t count);

 private:
  Features features_of(std::size_t point) const;
  std::vector<GaussianProcess::Prior> priors() const;
  bool is_near_a_leader(std::size_t point, const std::vector<Trial>& ranked) const;
  void choose_candidates(const std::vector<Trial>& ranked);
  GaussianProcess learn(const std::vector<Trial>& ranked);
  std::optional<std::size_t> most_promising(GaussianProcess& model, const std::vector<Trial>& ranked) const;
  std::size_t take(std::size_t point);

  std::vector<Features> points_;
  std::vector<std::size_t> axes_;       // Those that vary, and repeat no other.
  std::vector<std::size_t> size_axes_;  // Of those.
  std::optional<Forest> earlier_;
  std::vector<std::size_t> openings_;  // The order of the first tries.
  std::vector<bool> is_taken_;
  std::vector<std::size_t> taken_;
  std::optional<GaussianProcess> model_;
  std::vector<std::size_t> candidates_;       // The points that the model forecasts.
  std::vector<Features> candidate_features_;  // With their resources.
  std::vector<double> handicaps_;             // For their compiles.
  std::size_t trials_learnt_ = 0;
  std::mt19937_64 random_;
  bool weighs_compiles_;
};

}  // namespace warpsweep
