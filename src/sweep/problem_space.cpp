#include "sweep/problem_space.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <span>

#include "base/interrupt.h"
#include "base/invariant.h"
#include "results/results.h"
#include "study/input_files.h"
#include "study/model/auto_shapes.h"
#include "study/resolve/space_sample.h"
#include "sweep/job.h"

namespace warpsweep {
namespace {

// A sample stands in for a space that is too large to list. Shards and resumed runs draw the same one.
std::vector<std::vector<Variant>> variants_to_choose_from(const Recipe& recipe, const DeviceInfo& device,
                                                          const SweepOptions& options) {
  constexpr std::size_t open_choice = 20'000;  // For a model or a clock to decide among.
  const bool may_sample = options.budget || options.time_budget_s;
  try {
    if (!may_sample || !is_far_too_large(recipe, device)) return variants_by_problem(recipe, device);
  } catch (const SpaceTooLarge&) {
    if (!may_sample) throw;
  }
  SampleSize size{options.budget.value_or(1)};
  if (!options.budget || options.strategy == Strategy::guided) size.wanted = std::max(open_choice, 10 * size.needed);
  return sample_by_problem(recipe, device, size, options.seed);
}

std::vector<std::vector<Variant>> variants_of_all_rivals(const Study& study, const DeviceInfo& device,
                                                         const SweepOptions& options) {
  std::vector<std::vector<Variant>> problems = variants_to_choose_from(study.first(), device, options);
  for (std::size_t rival = 1; rival < study.recipes.size(); ++rival) {
    for (std::vector<Variant>& own : variants_to_choose_from(study.recipes[rival], device, options)) {
      for (Variant& variant : own) variant.rival = rival;
      const auto same =
          std::ranges::find(problems, own.front().problem, [](const auto& all) { return all.front().problem; });
      if (same == problems.end()) {
        throw LocatedError(study.first().file_name,
                           fmt::format("it is the reference, but has no variant for {}",
                                       describe(named(study.first().problem, own.front().problem))));
      }
      same->insert(same->end(), own.begin(), own.end());
    }
  }
  return problems;
}

void add_baseline(ProblemSpace& space, const DeviceInfo& device) {
  for (std::size_t rival = 0; rival < space.study->recipes.size(); ++rival) {
    auto baseline = baseline_of(space.study->recipes[rival], space.variants.front().problem, device);
    if (!baseline) continue;
    baseline->rival = rival;
    space.baseline = std::ranges::find(space.variants, *baseline) - space.variants.begin();
    if (space.baseline == std::ssize(space.variants)) space.variants.push_back(*baseline);
  }
}

void plan_coarse_shapes(ProblemSpace& space) {
  const auto fine = std::ranges::stable_partition(space.chosen, [&](std::int64_t variant) {
    const Recipe& recipe = space.recipe_of(variant);
    return variant == space.baseline || !recipe.work_group.is_auto ||
           is_coarse(space.variants[variant].work_group, grid_dimensions(recipe.steps));
  });
  space.planned -= fine.size();
  space.refines_shapes = true;
}

}  // namespace

std::optional<ResolvedVariant> ProblemSpace::resolve_reference(const DeviceInfo& device,
                                                               std::int64_t most_threads) const {
  if (!study->first().verify.has_reference()) return std::nullopt;
  const Recipe& first = study->first();
  const auto model = std::ranges::find_if(variants, [&](const Variant& variant) {
    return variant.rival == 0 && can_run(resolve_variant(first, variant, device), device);
  });
  if (model == variants.end() && study->has_rivals())
    return ResolvedVariant{{.skip_reason = fmt::format("no variant of {} can run", first.name)}};
  if (model == variants.end()) return std::nullopt;
  return warpsweep::resolve_reference(first, *model, device, std::min(most_threads, device.max_threads));
}

void choose_variants(ProblemSpace& space, const SweepOptions& options, std::size_t& dealt) {
  space.chosen.resize(space.variants.size());
  std::iota(space.chosen.begin(), space.chosen.end(), 0);
  const std::size_t budget = std::min(options.budget.value_or(SIZE_MAX), space.chosen.size());
  if (budget < space.chosen.size() || options.time_budget_s || options.strategy == Strategy::guided)
    std::ranges::shuffle(space.chosen, std::mt19937_64(options.seed));
  // So that no budget leaves it out.
  std::ranges::stable_partition(space.chosen, [&](std::int64_t variant) { return variant == space.baseline; });
  if (options.strategy == Strategy::random) space.chosen.resize(budget);
  std::erase_if(space.chosen,
                [&](std::int64_t /*variant*/) { return dealt++ % options.shard.count != options.shard.index; });
  space.planned = std::min(space.chosen.size(), options.strategy == Strategy::guided
                                                    ? (budget + options.shard.count - 1) / options.shard.count
                                                    : budget);
}

std::vector<ProblemSpace> problem_spaces_of(const Study& study, const DeviceInfo& device, const SweepOptions& options) {
  require_that(!study.recipes.empty(), "a study has a recipe");
  std::vector<ProblemSpace> spaces;
  std::size_t dealt = 0;
  for (std::vector<Variant>& variants : variants_of_all_rivals(study, device, options)) {
    ProblemSpace space{&study, std::move(variants)};
    add_baseline(space, device);
    choose_variants(space, options, dealt);
    if (std::ranges::any_of(study.recipes, [](const Recipe& recipe) { return recipe.work_group.is_auto; }) &&
        !options.budget && !options.time_budget_s && options.shard.count == 1 && options.strategy == Strategy::random)
      plan_coarse_shapes(space);
    if (!space.chosen.empty()) spaces.push_back(std::move(space));
  }
  return spaces;
}

std::map<std::string, std::string> check_spaces(const std::vector<ProblemSpace>& spaces, const DeviceInfo& device) {
  InputFiles files;
  for (const ProblemSpace& space : spaces) {
    for (const Recipe& recipe : space.study->recipes) files.add(recipe.code, device.backend);
    files.add(space.study->first().verify.code, device.backend);
    for (const std::int64_t variant : std::span(space.chosen).first(space.planned)) {
      throw_if_interrupted();
      files.add(space.resolve(variant, device));
    }
    if (const auto reference = space.resolve_reference(device)) files.add(*reference);
  }
  if (files.may_be_more) files.fingerprints[unread_includes] = "unknown";
  return files.fingerprints;
}

}  // namespace warpsweep
