#include "analysis/forest.h"

#include <algorithm>
#include <array>

namespace warpsweep {

Forest::Forest(const std::vector<const Features*>& points, const std::vector<double>& values, std::mt19937_64& random) {
  constexpr int trees = 24;
  std::vector<Example> examples;
  examples.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) examples.push_back({points[i], values[i]});
  for (int tree = 0; tree < trees; ++tree) roots_.push_back(grow(examples, random));
}

// Half of the features offer one random cut each, and the cut that separates the values best is taken.
std::size_t Forest::grow(std::vector<Example> examples, std::mt19937_64& random) {
  Node node;
  for (const Example& example : examples) node.value += example.value / static_cast<double>(examples.size());
  const double mean = node.value;
  double best_gain = 1e-12;
  const std::size_t features = examples.size() > 1 ? examples.front().point->size() : 0;
  for (std::size_t turn = 0; turn < 2 * features && (turn != features || node.below == 0); ++turn) {
    if (turn < features && random() % 2 == 0) continue;  // All get a second turn where none of the first cuts.
    const std::size_t feature = turn % features;
    const auto of = [&](const Example& example) { return (*example.point)[feature]; };
    const auto [least, most] = std::ranges::minmax(examples, {}, of);
    if (of(least) == of(most)) continue;
    const double threshold = std::uniform_real_distribution(of(least), of(most))(random);
    std::array<double, 2> sums{};
    std::array<double, 2> counts{};
    for (const Example& example : examples) {
      const std::size_t side = of(example) > threshold ? 1 : 0;
      sums.at(side) += example.value - mean;
      ++counts.at(side);
    }
    const double gain = sums[0] * sums[0] / counts[0] + sums[1] * sums[1] / counts[1];
    if (!(gain > best_gain)) continue;
    best_gain = gain;
    node = {threshold, feature, 1};
  }
  const std::size_t index = nodes_.size();
  nodes_.push_back(node);
  if (node.below == 0) return index;
  const auto above = std::ranges::partition(
      examples, [&](const Example& example) { return (*example.point)[node.feature] <= node.value; });
  node.below = grow({examples.begin(), above.begin()}, random);
  node.above = grow({above.begin(), above.end()}, random);
  nodes_[index] = node;
  return index;
}

double Forest::forecast(const Features& point) const {
  double sum = 0;
  for (const std::size_t root : roots_) {
    const Node* node = &nodes_[root];
    while (node->below != 0) node = &nodes_[point[node->feature] > node->value ? node->above : node->below];
    sum += node->value;
  }
  return sum / static_cast<double>(roots_.size());
}

}  // namespace warpsweep
