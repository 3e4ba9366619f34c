#include "worker/stray_reads.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace warpsweep {
namespace {

enum class Zone { after, before, inside };

struct Place {
  GuardedBuffer* buffer = nullptr;
  Zone zone = Zone::after;
};

std::string describe_read(const Place& place) {
  const Buffer& buffer = place.buffer->description();
  if (place.zone == Zone::inside)
    return fmt::format("reads {} before writing it, so it may need a 'fill'", buffer.name);
  return fmt::format("reads {} of {}, which has {} elements",
                     place.zone == Zone::after ? "past the end" : "before the start", buffer.name,
                     buffer.width * buffer.height);
}

}  // namespace

std::string find_stray_read(SupportKernels& support, const Runnable& runnable, const PhaseListener& announce) {
  PlanRunner runner = runnable.runner();
  const auto run_with = [&](std::span<const Place> places, Pattern pattern) {
    runner.poison(Pattern::zeros);
    for (const auto& [buffer, zone] : places)
      zone == Zone::inside ? buffer->poison(pattern) : buffer->set_guard(zone == Zone::after, pattern);
    runner.reset();
    runner.run(announce);
    return RunResult(support, runnable, runner, pattern);
  };
  RunResult harmless = run_with({}, Pattern::zeros);
  harmless.detach();
  const auto differs = [&](const RunResult& result) {
    return std::ranges::any_of(harmless.outputs, [&](Output& expected) {
      const Output& actual = result.outputs.at(&expected - harmless.outputs.data());
      // Loosely, since atomics may add in another order.
      const Margin margin{precision_of(actual.region().scalar).loose, 0, 16 * expected.magnitude_at(0.1)};
      return support.compare(actual.region(), expected.region(), {margin}).count > 0;
    });
  };
  const auto matter = [&](std::span<const Place> places) {
    return differs(run_with(places, Pattern::second)) || differs(run_with(places, Pattern::first)) ||
           differs(run_with(places, Pattern::like_data));
  };

  std::vector<Place> places;
  for (const Zone zone : {Zone::after, Zone::before, Zone::inside}) {
    for (GuardedBuffer* buffer : runner.buffers()) {
      if (zone != Zone::inside || buffer->description().fill.kind == Fill::Kind::none) places.push_back({buffer, zone});
    }
  }
  const auto found = matter(places)
                         ? std::ranges::find_if(places, [&](const Place& place) { return matter({&place, 1}); })
                         : places.end();
  // A race also changes the outputs, but neither stops nor starts again with the zone.
  const auto is_confirmed = [&] {
    return !differs(run_with({}, Pattern::zeros)) && matter({&*found, 1}) && !differs(run_with({}, Pattern::zeros));
  };
  std::string reason = found != places.end() && is_confirmed() ? describe_read(*found) : "";
  for (GuardedBuffer* buffer : runner.buffers()) buffer->repair_guards();
  return reason;
}

}  // namespace warpsweep
