#include "study/resolve/space_sample.h"

#include <fmt/format.h>

#include <algorithm>

#include "study/resolve/space_walker.h"

namespace warpsweep {
namespace {

constexpr std::uint64_t tries_per_variant = 1'000'000;

// All the variants of the walker's problem, unless they are more than `most` or slow to find.
std::optional<std::vector<Variant>> all_if_few(SpaceWalker& walker, const Recipe& recipe, std::size_t most) {
  std::vector<Variant> variants;
  walker.allow_tries(10 * tries_per_variant);
  try {
    walker.walk(
        [&] {
          variants.push_back(walker.current());
          if (variants.size() > most) walker.skip_rest_below(recipe.problem.size());
        },
        recipe.problem.size());
  } catch (const SpaceTooLarge&) {
    return std::nullopt;
  }
  return variants.size() > most ? std::nullopt : std::optional(std::move(variants));
}

std::string identity_of(const Variant& variant) {
  std::string identity = fmt::format("{} {}", static_cast<int>(variant.memory), variant.work_group.text());
  for (const Value& value : variant.parameters) identity += '\n' + value.display();
  return identity;
}

// A draw that starts afresh whenever a constraint fails is fair to all variants. Where that stops finding any, draws
// try more values of each axis before they give up, which favours some variants but gets through tight constraints.
std::vector<Variant> drawn(SpaceWalker& walker, const Recipe& recipe, SampleSize size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Variant> variants;
  std::set<std::string> seen;
  for (std::size_t breadth = 1; variants.size() < size.wanted && breadth <= 4 * limits::list_items; breadth *= 4) {
    walker.allow_tries(tries_per_variant);
    try {
      while (variants.size() < size.wanted) {
        if (!walker.draw(random, breadth, recipe.problem.size())) continue;
        Variant variant = walker.current();
        if (!seen.insert(identity_of(variant)).second) continue;
        variants.push_back(std::move(variant));
        // Those that are only wanted share one allowance.
        if (variants.size() <= size.needed) walker.allow_tries(tries_per_variant);
      }
    } catch (const SpaceTooLarge&) {
      continue;
    }
  }
  if (variants.empty())
    throw LocatedError(recipe.file_name,
                       "the constraints refused millions of random combinations; write the tightest as an axis that "
                       "reads the earlier ones");
  return variants;
}

// False where the tries ran out before the walk's end.
bool walks_quickly(const Recipe& recipe, const DeviceInfo& device, const std::function<bool(const Variant&)>& visit) {
  SpaceWalker walker(recipe, &device);
  walker.allow_tries(2 * tries_per_variant);
  try {
    walker.walk([&] {
      if (visit && !visit(walker.current())) walker.skip_rest_below(0);
    });
  } catch (const SpaceTooLarge&) {
    return false;
  }
  return true;
}

}  // namespace

bool is_far_too_large(const Recipe& recipe, const DeviceInfo& device) {
  if (walks_quickly(recipe, device, nullptr)) return false;
  constexpr int guesses = 1000;
  constexpr double far_tries = 10.0 * limits::combinations_tried;
  SpaceWalker walker(recipe, &device);
  std::mt19937_64 random(recipe.parameters.size());  // Any seed that every run shares.
  double mean_tries = 0;
  for (int i = 0; i < guesses && mean_tries <= far_tries; ++i) mean_tries += walker.guess_tries(random) / guesses;
  return mean_tries > far_tries;
}

void visit_some_variants(const Recipe& recipe, const DeviceInfo& device,
                         const std::function<bool(const Variant&)>& visit) {
  if (walks_quickly(recipe, device, visit)) return;
  if (!is_far_too_large(recipe, device)) return visit_variants(recipe, device, visit);
  for (const std::vector<Variant>& problem : sample_by_problem(recipe, device, {.needed = 1, .wanted = 100}, 1)) {
    if (!std::ranges::all_of(problem, visit)) return;
  }
}

std::vector<std::vector<Variant>> sample_by_problem(const Recipe& recipe, const DeviceInfo& device, SampleSize size,
                                                    std::uint64_t seed) {
  SpaceWalker walker(recipe, &device);
  std::size_t problem_count = 0;
  walker.walk_problems([&] {
    if (++problem_count <= limits::variants / size.needed) return;
    throw LocatedError(
        recipe.file_name,
        fmt::format("more variants than the limit of {} over all problems; lower --budget", limits::variants));
  });
  std::vector<std::vector<Variant>> problems;
  walker.allow_tries(limits::combinations_tried);
  walker.walk_problems([&] {
    const std::size_t count = std::max(size.needed, std::min(size.wanted, limits::variants / problem_count));
    // Drawing the last few of a small problem's variants would take long.
    auto variants = all_if_few(walker, recipe, 2 * count);
    if (!variants) variants = drawn(walker, recipe, {size.needed, count}, seed);
    if (!variants->empty()) problems.push_back(std::move(*variants));
    walker.allow_tries(limits::combinations_tried);
  });
  return problems;
}

}  // namespace warpsweep
