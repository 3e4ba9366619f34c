#include "worker/output_pair.h"

#include <algorithm>
#include <cmath>

#include "worker/noise.h"

namespace warpsweep {
namespace {

NumberKind kind_of(Scalar scalar) {
  if (!is_float(scalar)) return bytes_of(scalar) <= 2 ? NumberKind::short_integer : NumberKind::integer;
  if (bytes_of(scalar) == 1) return NumberKind::tiny_float;
  return bytes_of(scalar) == 2 ? NumberKind::short_float : NumberKind::full_float;
}

}  // namespace

Criteria OutputPair::plainly() const { return criteria_for(actual_.result.plan(), actual_.output, expected_.output); }

Criteria OutputPair::within_one_step() const {
  const Scalar scalar = overlap().actual.scalar;
  Criteria how = plainly();
  if (!is_float(scalar)) {
    how.margin.atol += 1;
  } else if (has_rounding_noise(scalar)) {
    how.margin = {how.precision.loose, how.margin.atol, how.small_value};
  } else {
    how.margin.rtol = std::exp2(-fraction_bits(scalar));
    how.margin.least = static_cast<double>(decode(scalar, 1U << fraction_bits(scalar)));
  }
  return how;
}

bool OutputPair::is_near() const {
  Criteria how = plainly();
  how.margin = is_float(overlap().actual.scalar) ? Margin{0x1p-8, 0, 16 * how.small_value} : Margin{0, 1};
  return difference(how).count == 0;
}

// Expected files have none.
bool OutputPair::has_references_noise() const { return expected_.result.was_run() && expected_.result.is_repeatable; }

Criteria OutputPair::by_references_noise() const {
  Criteria how = plainly();
  how.cancellation = cancellation_;
  if (has_references_noise()) {
    how.noises = {{expected_.output.noise().memory, overlap().whole_expected_row_scalars}};
  } else {  // The variant stands in for them, but only as far as any right kernel would be noisy.
    how.noises = {actual_.output.noise()};
    how.noise_limits.most_share = how.precision.fine;
  }
  return how;
}

Criteria OutputPair::by_both_noises() const {
  Criteria how = by_references_noise();
  how.noise_limits = {};
  if (has_references_noise()) how.noises.push_back(actual_.output.noise());
  return how;
}

// Far out, 1 + tanh(x) no longer moves, and shows no noise. Nearer values show what the cancellation costs. A kernel
// that merely drops its small values has no such witnesses.
void OutputPair::find_cancellation() {
  const std::int64_t witnesses = std::max<std::int64_t>(overlap().actual.scalars / 2000, 3);
  int witnessed = -150;  // As exponents.
  for (int too_large = 128; too_large - witnessed > 1;) {
    const int middle = (witnessed + too_large) / 2;
    Criteria how = by_references_noise();
    how.rule = Criteria::Rule::finding_cancellation;
    how.cancellation = std::exp2(middle);
    (difference(how).coarse >= witnesses ? witnessed : too_large) = middle;
  }
  cancellation_ = std::exp2(witnessed + 5);
}

// The reference's noise is kept for all the variants. Noise that is still unseen leaves far fewer differences with each
// round, and a bug leaves as many.
Difference OutputPair::beyond_references_noise() {
  constexpr std::int64_t many = 16;
  constexpr int least_rounds = 4;
  if (expected_.result.noise_rounds == 0) measure_noise(support_, expected_.result, announce_);
  RunResult& measured = has_references_noise() ? expected_.result : actual_.result;
  if (measured.noise_rounds == 0) measure_noise(support_, measured, announce_);
  for (std::int64_t before = INT64_MAX / 4;; measure_noise(support_, measured, announce_)) {
    Difference left = difference(by_references_noise());
    Criteria at_best = by_references_noise();
    at_best.cancellation = INFINITY;
    if (left.count > 0 && is_float(overlap().actual.scalar) && difference(at_best).count < left.count) {
      find_cancellation();
      left = difference(by_references_noise());
    }
    const bool has_stalled = measured.noise_rounds >= least_rounds && left.count >= many && 4 * left.count > 3 * before;
    if (left.count == 0 || has_stalled || !can_measure_noise(measured)) return left;
    before = left.count;
  }
}

bool OutputPair::hides_other_inputs() const {
  Output& output = expected_.output;
  if (!output.is_blind) {
    Criteria how = plainly();
    how.noises = {output.noise()};
    output.is_blind = passes_on_other_inputs(support_, expected_.result, output, how, announce_);
  }
  return output.is_blind.value_or(false);
}

bool OutputPair::rounds_on_the_way(std::int64_t unequal) const {
  Criteria how = by_references_noise();
  how.rule = Criteria::Rule::finding_inner_rounding;
  how.margin.rtol = 0;
  return has_references_noise() && 4 * difference(how).coarse >= unequal;
}

void OutputPair::add_own_noise(NoiseTally& tally) {
  constexpr int rounds = 3;  // The third is the first to try other inputs.
  RunResult& own = actual_.result;
  while (own.noise_rounds < rounds && can_measure_noise(own)) measure_noise(support_, own, announce_);
  Criteria how = by_both_noises();
  const Difference left = difference(how);
  tally.unexplained_by_both = left.count;
  tally.coarse_by_both = left.coarse;
  if (left.count == 0) return;
  worst_ = left;
  how.rule = Criteria::Rule::with_bias;
  tally.may_lean = difference(how).count == 0;
  how.rule = Criteria::Rule::by_noise;
  how.noise_limits = {.least_share = how.precision.far};
  tally.far = difference(how).count;
  how.noise_limits = {.times = how.precision.apart};
  tally.apart = difference(how).count;
}

NoiseTally OutputPair::tally_noise(const Tally& plain) {
  actual_.result.detach();
  const Difference left = beyond_references_noise();
  NoiseTally tally{.unexplained = left.count, .coarse = left.coarse};
  if (left.count > 0) {
    add_own_noise(tally);
  } else {
    tally.hides_other_inputs = hides_other_inputs();
    tally.rounds_on_the_way = plain.kind == NumberKind::short_float && rounds_on_the_way(plain.unequal);
  }
  return tally;
}

Tally OutputPair::tally() {
  Criteria how = plainly();
  worst_ = difference(how);
  Tally tally{.kind = kind_of(overlap().actual.scalar),
              .has_tolerance = !how.margin.allows_noise,
              .is_reference = expected_.result.plan().is_reference(),
              .values = std::min(overlap().actual.scalars, overlap().expected.scalars),
              .unequal = worst_.count,
              .differing = worst_.count,
              .hopeless = worst_.hopeless};
  if (tally.kind == NumberKind::short_float && !actual_.result.plan().tolerance.rtol) {
    how.margin.rtol = 0;
    const Difference unequal = difference(how);
    tally.unequal = unequal.count;
    if (worst_.count == 0) worst_ = unequal;
  }
  if (tally.differing > 0) tally.distant = difference(within_one_step()).count;
  // Moved inputs would move the places of sorted values.
  if (!depends_on_noise(tally) || actual_.output.description().order == Order::any) return tally;
  try {
    tally.noise = tally_noise(tally);
  } catch (const OutOfMemory&) {
    return tally;
  }
  return tally;
}

}  // namespace warpsweep
