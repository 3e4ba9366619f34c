#pragma once

#include "study/resolve/resolver.h"
#include "sweep/options.h"

namespace warpsweep {

// The variants of one problem, and those of them that this run is to measure.
struct ProblemSpace {
  const Study* study = nullptr;
  std::vector<Variant> variants;
  std::vector<std::int64_t> chosen;  // In the order to take them. A guided search picks among them.
  std::size_t planned = 0;           // How many will be measured, time allowing.
  std::optional<std::int64_t> baseline;
  bool refines_shapes = false;  // Beyond the planned variants, around the fastest of them.

  NamedValues problem() const { return named(study->first().problem, variants.front().problem); }
  const Recipe& recipe_of(std::int64_t variant) const { return study->recipes[variants.at(variant).rival]; }
  ResolvedVariant resolve(std::int64_t variant, const DeviceInfo& device) const {
    return resolve_variant(recipe_of(variant), variants.at(variant), device);
  }

  // Set up like the first variant that can run, whichever are chosen. None where the study has no reference.
  std::optional<ResolvedVariant> resolve_reference(const DeviceInfo& device,
                                                   std::int64_t most_threads = INT64_MAX) const;
};

// Sets `chosen` and `planned`. `dealt` runs on across problems, so that small ones spread over the shards too.
void choose_variants(ProblemSpace& space, const SweepOptions& options, std::size_t& dealt);

// The study's problems, thinned by the shard and the budget. Throws InputError.
std::vector<ProblemSpace> problem_spaces_of(const Study& study, const DeviceInfo& device, const SweepOptions& options);

// Resolves the planned variants, so that a bad expression stops the run before it starts. Returns the fingerprints
// of the sources and data files that they use.
std::map<std::string, std::string> check_spaces(const std::vector<ProblemSpace>& spaces, const DeviceInfo& device);

}  // namespace warpsweep
