#include "commands/run/shrink.h"

#include <algorithm>

namespace warpsweep {
namespace {

// Bytes and threads, of the first and the last variant. None where they cannot be resolved.
std::optional<double> cost_of(const ProblemSpace& space, const Value::List& problem, const DeviceInfo& device) {
  double cost = 0;
  try {
    for (const std::int64_t index : {space.chosen.front(), space.chosen.back()}) {
      const Recipe& recipe = space.recipe_of(index);
      Variant variant = space.variants[index];
      variant.problem = problem;
      Scope scope = recipe_scope(recipe, &device);
      enter_variant(scope, recipe, variant);
      if (!std::ranges::all_of(recipe.constraints,
                               [&](const Expression& rule) { return scope.evaluate(rule).truthy(); }))
        return std::nullopt;
      const ResolvedVariant resolved = resolve_variant(recipe, variant, device);
      if (resolved.skip_reason && !space.resolve(index, device).skip_reason) return std::nullopt;
      const Plan& plan = resolved.plan;
      cost += static_cast<double>(plan.footprint_bytes()) / 8;
      for (const Launch* launch : plan.launches())
        cost += static_cast<double>(launch->groups.total()) * static_cast<double>(launch->work_group.total());
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return cost;
}

// Halves the largest axis for which that saves anything. False where none does, or the problem is small already.
bool halve_one_axis(const ProblemSpace& space, Value::List& problem, const std::set<std::string>& fixed,
                    const DeviceInfo& device) {
  constexpr double small_cost = 40'000;
  constexpr std::int64_t least_size = 64;
  const std::optional<double> cost = cost_of(space, problem, device);
  if (!cost || *cost <= small_cost) return false;
  std::vector<std::size_t> axes;
  for (std::size_t i = 0; i < problem.size(); ++i) {
    if (problem[i].is_integer() && problem[i].integer() >= 2 * least_size &&
        !fixed.contains(space.study->first().problem[i].name))
      axes.push_back(i);
  }
  std::ranges::stable_sort(axes, std::greater{}, [&](std::size_t i) { return problem[i].integer(); });
  for (const std::size_t i : axes) {
    Value::List smaller = problem;
    // An odd size stays odd, since sizes that no shape divides are where bugs hide.
    smaller[i] = Value(problem[i].integer() / 2 | problem[i].integer() % 2);
    if (cost_of(space, smaller, device).value_or(*cost) >= *cost) continue;
    problem = smaller;
    return true;
  }
  return false;
}

}  // namespace

std::vector<ProblemSpace> shrunk(std::vector<ProblemSpace> spaces, const Overrides& overrides,
                                 const DeviceInfo& device) {
  std::set<std::string> fixed;
  for (const auto& [name, values] : axis_values_of(overrides.sets)) fixed.insert(name);
  std::vector<ProblemSpace> small;
  std::set<std::string> seen;
  for (ProblemSpace& space : spaces) {
    Value::List problem = space.variants.front().problem;
    while (halve_one_axis(space, problem, fixed, device)) {
    }
    for (Variant& variant : space.variants) variant.problem = problem;
    if (seen.insert(describe(space.problem())).second) small.push_back(std::move(space));
  }
  return small;
}

}  // namespace warpsweep
