#include "analysis/cover.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>

namespace warpsweep {
namespace {

using Items = boost::dynamic_bitset<>;

class CoverSearch {
 public:
  explicit CoverSearch(const std::vector<std::vector<bool>>& sets) : holders_(sets.front().size()) {
    for (const std::vector<bool>& set : sets) {
      Items& items = sets_.emplace_back(set.size());
      for (std::size_t i = 0; i < set.size(); ++i) {
        items[i] = set[i];
        if (set[i]) holders_[i].push_back(sets_.size() - 1);
      }
    }
    extend(~Items(holders_.size()));
  }

  std::vector<std::size_t> best;

 private:
  // One of the sets that hold the rarest open item must be taken. Those that add most go first.
  void extend(const Items& open) {
    if (open.none()) best = taken_;
    if (open.none() || (!best.empty() && (taken_.size() + 1 >= best.size() || steps_left_ < 0))) return;
    std::size_t rarest = open.find_first();
    for (std::size_t i = rarest; i != Items::npos; i = open.find_next(i))
      rarest = holders_[i].size() < holders_[rarest].size() ? i : rarest;
    std::vector<std::pair<std::size_t, std::size_t>> choices;
    for (const std::size_t set : holders_[rarest]) choices.emplace_back((open - sets_[set]).count(), set);
    std::ranges::sort(choices);
    constexpr std::size_t items_per_step = 16;  // So that the search ends as soon where there are many items.
    steps_left_ -= static_cast<std::ptrdiff_t>(choices.size() + open.count() / items_per_step);
    for (const auto& [left, set] : choices) {
      if (!best.empty() && taken_.size() + 1 >= best.size()) return;
      taken_.push_back(set);
      extend(open - sets_[set]);
      taken_.pop_back();
    }
  }

  std::vector<Items> sets_;
  std::vector<std::vector<std::size_t>> holders_;
  std::vector<std::size_t> taken_;
  std::ptrdiff_t steps_left_ = 5'000'000;
};

}  // namespace

std::vector<std::size_t> smallest_cover(const std::vector<std::vector<bool>>& sets) { return CoverSearch(sets).best; }

}  // namespace warpsweep
