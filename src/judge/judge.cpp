#include "judge/judge.h"

namespace warpsweep {
namespace {

// A right kernel rounds to the other side only near a tie, which under 1% of the values are. Bugs reach over 4%.
constexpr double most_ties = 0.02;
// A few values may be ill-conditioned in any output.
constexpr double most_coarse = 0.1;
// Rounding that no input moves, as of an angle from an index, comes in all sizes. A bug's errors are all large.
constexpr double least_apart = 0.75;

constexpr Judgement right{Ruling::right};
constexpr Judgement wrong{Ruling::wrong};
constexpr Judgement cannot_tell(DoubtCause cause) { return {Ruling::cannot_tell, cause}; }

bool exceeds(std::int64_t part, double share, std::int64_t whole) {
  return static_cast<double>(part) > share * static_cast<double>(whole);
}

bool is_stepped(NumberKind kind) { return kind <= NumberKind::tiny_float; }
bool may_be_ties(const Tally& tally) {
  return tally.distant == 0 && !exceeds(tally.differing, most_ties, tally.values);
}

bool has_too_many_last_places(const Tally& tally) {
  return tally.kind == NumberKind::short_float && exceeds(tally.unequal - 1, most_ties, tally.values);
}

Judgement judge_steps(const Tally& tally) {
  if (!may_be_ties(tally)) return wrong;
  if (tally.kind == NumberKind::tiny_float || (tally.noise && tally.noise->unexplained == 0)) return right;
  const bool may_be_rounded =
      tally.kind == NumberKind::short_integer || (tally.noise && tally.noise->unexplained_by_both == 0);
  return may_be_rounded ? cannot_tell(DoubtCause::small_difference) : wrong;
}

Judgement judge_explained(const Tally& tally, const NoiseTally& noise) {
  // Noise this large is a lower precision or chaos. Only a reference has the right to it.
  if (exceeds(noise.coarse, most_coarse, tally.values))
    return tally.is_reference ? cannot_tell(DoubtCause::noisy_reference) : wrong;
  if (noise.hides_other_inputs) return cannot_tell(DoubtCause::noisy_reference);
  return has_too_many_last_places(tally) && !noise.rounds_on_the_way ? cannot_tell(DoubtCause::small_difference)
                                                                     : right;
}

Judgement judge_unexplained(const Tally& tally, const NoiseTally& noise) {
  if (tally.is_reference && noise.may_lean) return cannot_tell(DoubtCause::noisy_reference);
  if (noise.far > 0 || exceeds(noise.apart, least_apart, noise.unexplained_by_both)) return wrong;
  if (exceeds(noise.coarse_by_both, most_coarse, tally.values)) {
    const bool is_references = tally.is_reference && !exceeds(noise.unexplained, most_coarse, tally.values);
    return is_references ? cannot_tell(DoubtCause::noisy_reference) : wrong;
  }
  return cannot_tell(noise.unexplained_by_both == 0 ? DoubtCause::less_exact : DoubtCause::small_difference);
}

}  // namespace

bool depends_on_noise(const Tally& tally) {
  if (tally.has_tolerance || tally.hopeless > 0) return false;
  if (is_stepped(tally.kind)) return tally.kind != NumberKind::tiny_float && tally.differing > 0 && may_be_ties(tally);
  return tally.differing > 0 || has_too_many_last_places(tally);
}

Judgement judge(const Tally& tally) {
  if (tally.hopeless > 0) return wrong;
  if (tally.has_tolerance) return tally.differing == 0 ? right : wrong;
  if (tally.differing == 0 && !has_too_many_last_places(tally)) return right;
  if (is_stepped(tally.kind)) return judge_steps(tally);
  if (!tally.noise) return tally.distant == 0 ? cannot_tell(DoubtCause::unmeasured_noise) : wrong;
  return tally.noise->unexplained == 0 ? judge_explained(tally, *tally.noise) : judge_unexplained(tally, *tally.noise);
}

}  // namespace warpsweep
