#include "sweep/search.h"

#include <algorithm>
#include <cmath>

#include "study/model/auto_shapes.h"
#include "sweep/rounds.h"

namespace warpsweep {

std::vector<Features> features_of(const std::vector<const Variant*>& variants) {
  std::map<std::string, double> word_numbers;
  std::vector<Features> all;
  std::size_t most_parameters = 0;
  bool has_rivals = false;
  for (const Variant* variant : variants) {
    most_parameters = std::max(most_parameters, variant->parameters.size());
    has_rivals |= variant->rival > 0;
  }
  for (const Variant* variant : variants) {
    Value::List values = variant->parameters;
    values.resize(most_parameters);
    if (has_rivals) values.emplace_back(static_cast<std::int64_t>(variant->rival));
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

// The untried neighbours of the fastest rows of each memory type and rival, with their parameters.
std::vector<std::int64_t> Search::finer_shapes(const std::map<std::int64_t, Row>& rows) const {
  constexpr std::size_t leaders = 2;
  constexpr std::ptrdiff_t most_shapes = 40;
  std::vector<const Row*> timed;
  for (const auto& [variant, row] : rows) {
    if (row.is_timed()) timed.push_back(&row);
  }
  std::ranges::stable_sort(timed, {}, &Row::median_us);
  std::vector<std::int64_t> cohort;
  const auto is_tried = [&](std::int64_t variant) {
    return rows.contains(variant) || std::ranges::count(cohort, variant) > 0;
  };
  const auto offer = [&](std::int64_t variant) {
    if (cohort.size() < cohort_size && !is_tried(variant)) cohort.push_back(variant);
  };
  // The kernel's attributes may allow only a shape that lies between the coarse ones.
  if (std::ranges::all_of(rows, [](const auto& entry) { return entry.second.status == Status::skipped; }))
    std::ranges::for_each(space_.chosen, offer);

  std::map<std::pair<Space, std::size_t>, std::size_t> followed;
  for (const Row* row : timed) {
    const Variant& leader = space_.variants[row->variant];
    if (followed[{leader.memory, leader.rival}]++ >= leaders) continue;
    std::vector<std::int64_t> family = space_.chosen;
    std::erase_if(family, [&](std::int64_t variant) {
      return space_.variants[variant].memory != leader.memory || space_.variants[variant].rival != leader.rival ||
             space_.variants[variant].parameters != leader.parameters;
    });
    const std::size_t before = cohort.size();
    for (const std::int64_t variant : family) {
      if (are_neighbours(leader.work_group, space_.variants[variant].work_group) &&
          std::ranges::count_if(family, is_tried) < most_shapes)
        offer(variant);
    }
    if (cohort.size() > before)
      followed[{leader.memory, leader.rival}] = leaders;  // The runner-up's turn comes when this leads nowhere.
  }
  return cohort;
}

std::vector<std::int64_t> Search::next_cohort(const std::map<std::int64_t, Row>& rows) {
  std::vector<std::int64_t> cohort;
  if (features_.empty()) {
    for (; next_ < space_.planned && cohort.size() < cohort_size; ++next_) {
      if (!rows.contains(space_.chosen[next_])) cohort.push_back(space_.chosen[next_]);
    }
    is_refining_ = cohort.empty() && space_.refines_shapes;
    return is_refining_ ? finer_shapes(rows) : cohort;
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
