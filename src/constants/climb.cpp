#include "constants/climb.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "analysis/ties.h"

namespace warpsweep::constants {
namespace {

// Constants that move together. All have one value.
using Team = std::vector<std::size_t>;

enum class Reach : std::uint8_t { near, far };

std::vector<std::int64_t> neighbours_of(std::int64_t value, Reach reach) {
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
  std::vector<std::int64_t> values{2 * value, value / 2};
  if (power != value) values.insert(values.end(), {2 * power, power});
  if (reach == Reach::far) values = {4 * power, value < 4 ? 8 * power : power / 4};
  std::erase(values, 0);
  return values;
}

class Climber {
 public:
  Climber(Values own, double own_us, std::size_t most_tries, const TrySteps& try_steps)
      : best_(std::move(own)),
        best_us_(own_us),
        tries_left_(most_tries),
        try_steps_(try_steps),
        times_{{best_, own_us}} {}

  Values run() {
    std::vector<Team> teams(best_.size());
    for (std::size_t i = 0; i < best_.size(); ++i) teams[i] = {i};
    try_moves(teams, Reach::near);
    const std::vector<Team> twins = twins_of_best();
    try_moves(twins, Reach::near);
    teams.assign(movable_.begin(), movable_.end());
    try_moves(teams, Reach::far);  // A gain may begin only further off.
    go_further();
    while (move_on()) try_moves(teams, Reach::near);
    return best_;
  }

 private:
  // The host and the kernel may each have their own name for one size. Neither can then move alone.
  std::vector<Team> twins_of_best() const {
    std::map<std::int64_t, Team> by_value;
    for (std::size_t i = 0; i < best_.size(); ++i) by_value[best_[i]].push_back(i);
    std::vector<Team> twins;
    for (const auto& [value, all] : by_value) {
      for (auto first = all.begin(); first != all.end(); ++first) {
        for (auto second = first + 1; second != all.end(); ++second) {
          if (blocked_.contains({*first}) || blocked_.contains({*second})) twins.push_back({*first, *second});
        }
      }
      if (all.size() > 2 && blocked_.contains({all.front()})) twins.push_back(all);
    }
    return twins;
  }

  void try_moves(const std::vector<Team>& teams, Reach reach) {
    std::vector<std::pair<Team, Values>> moves;
    std::vector<Values> steps;
    for (const Team& team : teams) {
      for (const std::int64_t value : neighbours_of(best_[team.front()], reach)) {
        Values& step = steps.emplace_back(best_);
        for (const std::size_t i : team) step[i] = value;
        moves.emplace_back(team, step);
      }
    }
    try_new(steps);
    note_gains(steps);
    for (const auto& [team, step] : moves) {
      const auto time = times_.find(step);
      if (time == times_.end()) continue;
      (time->second ? movable_ : blocked_).insert(team);
    }
  }

  // Times do not fall smoothly, as the groups may or may not fill the last wave. So a constant goes on in a
  // direction for as long as that beats the start.
  void go_further() {
    for (std::size_t tried = 0; std::exchange(tried, times_.size()) < times_.size();) {
      std::vector<Values> steps;
      for (const auto& [time_us, gain] : gains_) {
        Values& step = steps.emplace_back(gain);
        for (std::size_t i = 0; i < step.size(); ++i) {
          if (step[i] != best_[i]) step[i] = step[i] > best_[i] ? 2 * step[i] : std::max<std::int64_t>(step[i] / 2, 1);
        }
      }
      std::erase_if(steps, [&](const Values& step) { return times_.contains(step); });
      try_new(steps);
      note_gains(steps);
    }
  }

  void try_new(const std::vector<Values>& wanted) {
    std::vector<Values> steps;
    for (const Values& step : wanted) {
      if (steps.size() < tries_left_ && times_.try_emplace(step).second) steps.push_back(step);
    }
    tries_left_ -= steps.size();
    const std::vector<std::optional<double>> times = try_steps_(best_, steps);
    for (std::size_t i = 0; i < steps.size(); ++i) times_[steps[i]] = times.at(i);
  }

  void note_gains(const std::vector<Values>& steps) {
    for (const Values& step : steps) {
      const auto time = times_.find(step);
      if (time != times_.end() && is_gain(time->second)) gains_.emplace(time->second.value_or(best_us_), step);
    }
  }

  bool is_gain(std::optional<double> time_us) const { return time_us && *time_us * least_gain < best_us_; }

  // To the best move, or to all the good ones together.
  bool move_on() {
    if (gains_.empty()) return false;
    Values together = best_;
    for (const auto& [time_us, step] : gains_) {
      for (std::size_t i = 0; i < step.size(); ++i) together[i] = together[i] == best_[i] ? step[i] : together[i];
    }
    try_new({together});
    std::tie(best_us_, best_) = *gains_.begin();
    if (const std::optional<double> time_us = times_[together]; time_us && is_gain(time_us))
      std::tie(best_us_, best_) = std::pair(*time_us, together);
    gains_.clear();
    return true;
  }

  Values best_;
  double best_us_;
  std::size_t tries_left_;
  const TrySteps& try_steps_;
  std::map<Values, std::optional<double>> times_;
  std::multimap<double, Values> gains_;  // Over the best, by their times.
  std::set<Team> movable_;               // Some move of theirs has passed.
  std::set<Team> blocked_;               // Some has failed.
};

}  // namespace

Values climb(const Values& own, double own_us, std::size_t most_tries, const TrySteps& try_steps) {
  return Climber(own, own_us, most_tries, try_steps).run();
}

}  // namespace warpsweep::constants
