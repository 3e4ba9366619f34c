#pragma once

#include <functional>
#include <random>

#include "base/size_limits.h"
#include "study/resolve/variant_space.h"

namespace warpsweep {

constexpr std::array shape_names{"WG_X", "WG_Y", "WG_Z"};

// Sets a recipe's axes one after the other, each a level. A constraint prunes as soon as its axes are set.
class SpaceWalker {
 public:
  SpaceWalker(const Recipe& recipe, const DeviceInfo* device);

  // Visits the combinations of the levels from `depth` on, in order. Throws SpaceTooLarge once the tries run out.
  void walk(const std::function<void()>& visit, std::size_t depth = 0) { walk(visit, depth, levels_.size()); }
  void walk_problems(const std::function<void()>& visit) { walk(visit, 0, recipe_.problem.size()); }

  // For a visit to call: the walk goes on with the next choice of the first `levels` axes.
  void skip_rest_below(std::size_t levels) { open_levels_ = levels; }

  // Sets the levels from `depth` on at random, with up to `breadth` tries at each. False where the constraints let none
  // of those through. Throws as `walk` does.
  bool draw(std::mt19937_64& random, std::size_t breadth, std::size_t depth);

  // Knuth's estimate of the tries that a whole walk takes, from one random path. It is right on average.
  double guess_tries(std::mt19937_64& random);

  void allow_tries(std::uint64_t tries) { tries_left_ = tries; }
  Variant current();

  // Every combination's count, where no constraint or dependent axis makes it worth walking.
  std::optional<double> plain_product();

 private:
  // One axis, or the listed shapes, which set three names at once.
  struct Level {
    const Axis* axis = nullptr;
    bool holds_sizes = false;
    std::size_t levels_read = 0;  // Its choices change only when the last of these moves.
    std::vector<Scope::Slot*> slots;
    std::vector<Value::List> choices;
    std::vector<Scope::Bound> constraints;
    std::uint64_t moves = 0;
    std::uint64_t chosen_at = 0;
  };

  void walk(const std::function<void()>& visit, std::size_t depth, std::size_t end);
  Level& enter(std::size_t depth);
  void spend_tries(std::uint64_t tries);
  bool passes_with(Level& level, const Value::List& choice);
  std::size_t levels_needed(const std::vector<const Expression*>& expressions) const;
  void add_level(const Axis& axis, bool holds_sizes);
  void add_shape_level();
  void choose(Level& level);

  const Recipe& recipe_;
  Scope scope_;
  Axis memory_{"memory"};
  std::vector<Level> levels_;
  std::map<std::string, std::size_t> level_counts_;  // How many levels must be set before a name has its value.
  std::uint64_t tries_left_ = limits::combinations_tried;
  std::size_t open_levels_ = SIZE_MAX;
};

}  // namespace warpsweep
