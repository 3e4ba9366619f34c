#pragma once

#include <optional>

#include "plan/metric.h"
#include "plan/program.h"
#include "plan/whole_program.h"
#include "study/resolve/step_resolver.h"
#include "study/resolve/variant_space.h"

namespace warpsweep {

struct ResolvedVariant : ResolvedSteps {
  std::optional<Program> program;  // None where nothing is launched.
  std::optional<ProgramRun> run;
  NamedValues macros;  // Those of the variant, as text.
  std::optional<double> bytes;
  std::optional<double> flops;
  bool kernel_places_buffers = false;
};

// These throw a LocatedError where an expression fails for this variant.
ResolvedVariant resolve_variant(const Recipe& recipe, const Variant& variant, const DeviceInfo& device);

// The plan whose outputs are right: the reference kernel, set up like `model` where it says nothing else, or the files.
// Its group is halved down to `most_threads`, unless a user's config chose it.
ResolvedVariant resolve_reference(const Recipe& recipe, Variant model, const DeviceInfo& device,
                                  std::int64_t most_threads = INT64_MAX);

// `measured` holds median_us and the buffers' figures. A metric that cannot be computed has no value.
std::vector<Metric> resolve_metrics(const Recipe& recipe, const Variant& variant, const DeviceInfo& device,
                                    const NamedValues& measured);

}  // namespace warpsweep
