#pragma once

#include <random>
#include <vector>

namespace warpsweep {

using Features = std::vector<double>;

// Extremely randomized regression trees. They need no scaling, and learn the cliffs that tile sizes make.
class Forest {
 public:
  Forest(const std::vector<const Features*>& points, const std::vector<double>& values, std::mt19937_64& random);

  double forecast(const Features& point) const;

 private:
  struct Node {
    double value = 0;  // A leaf's mean, or a branch's threshold.
    std::size_t feature = 0;
    std::size_t below = 0;  // 0 in a leaf.
    std::size_t above = 0;
  };
  struct Example {
    const Features* point;
    double value;
  };

  std::size_t grow(std::vector<Example> examples, std::mt19937_64& random);

  std::vector<Node> nodes_;
  std::vector<std::size_t> roots_;
};

}  // namespace warpsweep
