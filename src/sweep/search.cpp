#include "sweep/search.h"

#include <algorithm>

#include "results/majority.h"
#include "study/model/auto_shapes.h"
#include "sweep/rounds.h"

namespace warpsweep {

// The untried neighbours of the fastest rows of each memory type and rival, with their parameters.
std::vector<std::int64_t> Search::finer_shapes(const std::map<std::int64_t, Row>& rows) const {
  constexpr std::size_t leaders = 2;
  constexpr std::ptrdiff_t most_shapes = 40;
  std::vector<const Row*> timed;
  timed.reserve(rows.size());
  for (const auto& [variant, row] : rows) timed.push_back(&row);
  // The neighbours of a shape that is fast and wrong could outvote the right ones.
  std::erase_if(timed,
                [vote = count_votes(timed)](const Row* row) { return !row->is_timed() || vote.is_against(*row); });
  std::ranges::stable_sort(timed, {}, &Row::cost);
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
  for (; next_ < space_.planned && cohort.size() < cohort_size; ++next_) {
    if (!rows.contains(space_.chosen[next_])) cohort.push_back(space_.chosen[next_]);
  }
  is_refining_ = cohort.empty() && space_.refines_shapes;
  return is_refining_ ? finer_shapes(rows) : cohort;
}

}  // namespace warpsweep
