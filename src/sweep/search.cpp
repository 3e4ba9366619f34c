#include "sweep/search.h"

#include <algorithm>
#include <cmath>

#include "sweep/rounds.h"

namespace warpsweep {

std::vector<Features> features_of(const std::vector<const Variant*>& variants) {
  std::map<std::string, double> word_numbers;
  std::vector<Features> all;
  for (const Variant* variant : variants) {
    Value::List values = variant->parameters;
    values.emplace_back(static_cast<std::int64_t>(variant->memory));
    for (const std::int64_t size : variant->work_group.sizes) values.emplace_back(size);
    values.emplace_back(variant->work_group.total());
    Features& features = all.emplace_back();
    // Sizes mostly double, so cuts are spread evenly over their logarithms.
    for (const Value& value : values)
      features.push_back(value.is_number() ? std::asinh(value.real())
                                           : word_numbers.emplace(value.display(), word_numbers.size()).first->second);
  }
  return all;
}

Search::Search(const ProblemSpace& space, const SweepOptions& options) : space_(space), seed_(options.seed) {
  if (options.strategy != Strategy::guided) return;
  std::vector<const Variant*> chosen;
  chosen.reserve(space.chosen.size());
  for (const std::int64_t variant : space.chosen) chosen.push_back(&space.variants[variant]);
  features_ = features_of(chosen);
}

std::vector<std::int64_t> Search::next_cohort(const std::map<std::int64_t, Row>& rows) {
  std::vector<std::int64_t> cohort;
  if (features_.empty()) {
    for (; next_ < space_.chosen.size() && cohort.size() < cohort_size; ++next_) {
      if (!rows.contains(space_.chosen[next_])) cohort.push_back(space_.chosen[next_]);
    }
    return cohort;
  }
  std::map<std::size_t, std::optional<double>> times_us;
  for (std::size_t i = 0; i < space_.chosen.size(); ++i) {
    if (const auto row = rows.find(space_.chosen[i]); row != rows.end()) times_us[i] = row->second.median_us;
  }
  const std::size_t count = std::min(guided_cohort_size, space_.planned - std::min(space_.planned, times_us.size()));
  for (const std::size_t i : guide_search(features_, times_us, count, seed_)) cohort.push_back(space_.chosen[i]);
  return cohort;
}

}  // namespace warpsweep
