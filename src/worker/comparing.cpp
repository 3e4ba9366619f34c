#include "worker/comparing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "worker/noise.h"

namespace warpsweep {
namespace {

constexpr const char* has_no_room = "the device has no room to measure the rounding noise; set rtol under 'verify'";

// One output of each side.
class OutputComparer {
 public:
  OutputComparer(SupportKernels& support, RunResult& actual, Output& own, RunResult& expected, Output& other,
                 const PhaseListener& announce)
      : support_(support), actual_(actual), own_(own), expected_(expected), other_(other), announce_(announce) {}

  Likeness compare() {
    if (own_.region().scalar != other_.region().scalar ||
        (own_.description().reduce == Reduce::none) != (other_.description().reduce == Reduce::none)) {
      return {fmt::format("'{}' holds {}, expected {}; an axis that changes an output's type belongs in 'problem'",
                          name(), own_.description().type.name(), other_.description().type.name())};
    }
    if (!overlap_of(own_.extent(), other_.extent())) {
      return {fmt::format(
          "'{}' has {} values, expected {}; partial results need 'reduce', and an axis that changes the work "
          "belongs in 'problem'",
          name(), own_.region().scalars, other_.region().scalars)};
    }
    const Difference plain = difference(how());
    if (auto mismatch = difference_in_integers()) return {std::move(*mismatch)};
    if (plain.count == 0) return {};
    if (has_floats() && !has_rounding_noise(own_.region().scalar))
      return are_ties(plain) ? Likeness{} : describe(plain);
    if (!may_be_noise(plain)) return describe(plain);
    try {
      return judge(after_noise(), plain);
    } catch (const OutOfMemory&) {
      return difference(within_loose_limit()).count == 0 ? Likeness{.doubt = has_no_room} : describe(plain);
    }
  }

 private:
  const std::string& name() const { return own_.description().name; }
  bool has_floats() const { return is_float(own_.region().scalar); }
  Overlap overlap() const { return overlap_of(own_.extent(), other_.extent()).value_or(Overlap{}); }
  Comparison how() const { return comparison_for(actual_.plan(), own_, other_); }
  Difference difference(const Comparison& comparison) const {
    return support_.compare(overlap().actual, overlap().expected, comparison);
  }

  std::optional<std::string> difference_in_integers() const {
    const IntegerFields& fields = own_.description().integers;
    const std::int64_t bytes = bytes_of(own_.region().scalar);
    const Scalar scalar = parse_element_type(fmt::format("i{}", 8 * bytes)).scalar;
    const std::int64_t scalars = std::min(own_.region().scalars, other_.region().scalars);
    for (const std::int64_t at : fields.at) {
      const auto field_of = [&](const Region& all) {
        return Region{
            all.memory,          scalar, all.offset_bytes + at * bytes, ceil_div(scalars - at, fields.every), 1,
            fields.every * bytes};
      };
      const Region actual = field_of(own_.region());
      const Region expected = field_of(other_.region());
      const Difference found = at < scalars ? support_.compare(actual, expected) : Difference{};
      if (found.count == 0) continue;
      return fmt::format("{} is the integer {}, expected {} ({} of {} such values are wrong)",
                         own_.place(found.first * fields.every + at),
                         format_bits(scalar, support_.read_bits(actual, found.first)),
                         format_bits(scalar, support_.read_bits(expected, found.first)), found.count, actual.scalars);
    }
    return std::nullopt;
  }

  Comparison within_loose_limit() const {
    Comparison comparison = how();
    comparison.margin = {comparison.precision.loose, comparison.margin.atol, comparison.small_value};
    return comparison;
  }

  // Rounding changes an integer only where it meets a tie, which is rare. A count that is off by one is not noise.
  bool may_be_noise(const Difference& plain) const {
    if (own_.description().order == Order::any) return false;  // Moved inputs would move the values' places.
    return how().margin.allows_noise && plain.hopeless == 0 && (has_floats() || is_rare(plain));
  }

  bool is_rare(const Difference& plain) const {
    constexpr std::int64_t values_per_tie = 500;
    return plain.count * values_per_tie <= own_.region().scalars;
  }

  // The same holds for a float of 8 bits, which then goes to the next value.
  bool are_ties(const Difference& plain) const {
    const Scalar scalar = own_.region().scalar;
    Comparison one_step = how();
    one_step.margin.rtol = std::exp2(-fraction_bits(scalar));
    one_step.margin.least = static_cast<double>(decode(scalar, 1U << fraction_bits(scalar)));
    return one_step.margin.allows_noise && is_rare(plain) && difference(one_step).count == 0;
  }

  Comparison by_noise(Comparison::Rule rule = Comparison::Rule::by_noise) const {
    Comparison comparison = how();
    comparison.rule = rule;
    comparison.cancellation = cancellation_;
    comparison.noises = {{other_.noise().memory, overlap().whole_expected_row_scalars}};
    if (actual_.noise_rounds > 0) comparison.noises.push_back(own_.noise());
    return comparison;
  }

  // Far out, 1 + tanh(x) no longer moves, and shows no noise. Nearer values show what the cancellation costs. A kernel
  // that merely drops its small values has no such witnesses.
  void find_cancellation() {
    const std::int64_t witnesses = std::max<std::int64_t>(own_.region().scalars / 2000, 3);
    int witnessed = -150;  // As exponents.
    for (int too_large = 128; too_large - witnessed > 1;) {
      const int middle = (witnessed + too_large) / 2;
      const auto count = support_.count_cancelled(overlap().actual, overlap().expected, by_noise(), std::exp2(middle));
      (count >= witnesses ? witnessed : too_large) = middle;
    }
    cancellation_ = std::exp2(witnessed + 5);
  }

  Difference with_noise() {
    const Difference left = difference(by_noise());
    if (left.count == 0 || !has_floats()) return left;
    Comparison at_best = by_noise();
    at_best.cancellation = INFINITY;
    if (difference(at_best).count == left.count) return left;
    find_cancellation();
    return difference(by_noise());
  }

  // No input moves the rounding of an angle or a position that comes from the index. It is small beside the spread
  // of the values, and unlike a wrong constant or a missing term it falls to both sides.
  bool may_be_unmeasured_rounding(const Difference& left) const {
    Comparison small = by_noise();
    small.margin.atol += small.precision.loose * (other_.magnitude_at(0.9) - other_.magnitude_at(0.1));
    if (difference(small).count > 0) return false;
    const Leaning leaning = support_.leaning(overlap().actual, overlap().expected, by_noise());
    const auto is_even = [&](std::int64_t part) { return 5 * std::min(part, left.count - part) >= left.count; };
    return leaning.far == 0 && is_even(leaning.above) && is_even(leaning.larger);
  }

  // The expected side goes first, since its noise is kept for all the variants. Noise that is still unseen leaves far
  // fewer differences with each round, and a bug leaves as many.
  Difference after_noise() {
    constexpr std::int64_t many = 16;
    actual_.detach();
    if (expected_.noise_rounds == 0) measure_noise(support_, expected_, announce_);
    const bool has_own_noise = !expected_.plan().steps.empty() && expected_.is_repeatable;
    if (!has_own_noise && actual_.noise_rounds == 0) measure_noise(support_, actual_, announce_);
    Difference left = with_noise();
    for (std::int64_t before = INT64_MAX / 4;
         left.count > 0 && (can_measure_noise(expected_) || can_measure_noise(actual_));) {
      const bool is_expecteds_turn =
          can_measure_noise(expected_) &&
          (expected_.noise_rounds <= actual_.noise_rounds + 1 || !can_measure_noise(actual_));
      measure_noise(support_, is_expecteds_turn ? expected_ : actual_, announce_);
      left = with_noise();
      if (is_expecteds_turn) continue;
      if (left.count >= many && 4 * left.count > 3 * before) break;
      before = left.count;
    }
    return left;
  }

  Likeness judge(const Difference& left, const Difference& plain) const {
    if (!actual_.is_repeatable) return describe(plain, varies);
    const bool is_reference = expected_.plan().required_extents.has_value();
    if (left.count > 0) {
      if (!has_floats()) return describe(left);
      if (is_reference && difference(by_noise(Comparison::Rule::with_bias)).count == 0) return too_noisy();
      return may_be_unmeasured_rounding(left) ? unmeasured(left) : describe(left);
    }
    if (10 * left.coarse <= own_.region().scalars) return is_blind() ? too_noisy() : Likeness{};
    // Noise this large is a lower precision or chaos. Only a reference has the right to it.
    Comparison alone = by_noise();
    alone.noises.resize(1);
    return is_reference && 10 * difference(alone).count <= own_.region().scalars ? too_noisy() : describe(plain);
  }

  bool is_blind() const {
    if (!other_.is_blind) {
      Comparison comparison = how();
      comparison.noises = {other_.noise()};
      other_.is_blind = passes_on_other_inputs(support_, expected_, other_, comparison, announce_);
    }
    return other_.is_blind.value_or(false);
  }

  Likeness too_noisy() const {
    return {.doubt =
                fmt::format("the rounding noise in '{}' is large enough to hide a bug; give the reference a more exact "
                            "method, fill the inputs with {{\"random\": [-1, 1]}}, or set rtol under 'verify'",
                            name())};
  }

  Likeness unmeasured(const Difference& left) const {
    return {.doubt = fmt::format("{} values of '{}' differ a little, to both sides, as after rounding in arithmetic on "
                                 "indexes or constants, which cannot be measured; set rtol under 'verify'",
                                 left.count, name())};
  }

  Likeness describe(const Difference& found, std::string_view lead = "") const {
    const Scalar scalar = own_.region().scalar;
    const std::uint64_t actual = support_.read_bits(overlap().actual, found.first);
    const std::uint64_t expected = support_.read_bits(overlap().expected, found.first);
    const bool is_poisoned =
        own_.description().fill.kind == Fill::Kind::none && own_.description().reduce == Reduce::none;
    const bool is_unwritten = is_poisoned && actual == own_.poison();
    std::string text = fmt::format("{}{} {}", lead, own_.place(overlap().index_in_actual(found.first)),
                                   is_unwritten ? "was never written" : "is " + format_bits(scalar, actual));
    if (!is_poisoned || expected != other_.poison()) text += ", expected " + format_bits(scalar, expected);
    if (own_.description().reduce == Reduce::none)
      text += fmt::format(" ({} of {} values are wrong)", found.count, own_.region().scalars);
    if (own_.region().scalars != other_.region().scalars)
      text += "; its size differs between variants, so it may need 'reduce'";
    return {text + (lead.empty() && !is_unwritten ? cure_for_a_small_difference() : ""), is_unwritten};
  }

  std::string cure_for_a_small_difference() const {
    Comparison near = how();
    // Wider integers are counts and indexes.
    if (!near.margin.allows_noise || (!has_floats() && bytes_of(own_.region().scalar) > 2)) return "";
    near.margin = has_floats() ? Margin{0x1p-8, 0, 16 * near.small_value} : Margin{0, 1};
    if (difference(near).count > 0) return "";
    return fmt::format("; the measured rounding does not explain that, but if it is meant, set {} under 'verify'",
                       has_floats() ? "rtol" : "atol");
  }

  SupportKernels& support_;
  RunResult& actual_;
  Output& own_;
  RunResult& expected_;
  Output& other_;
  const PhaseListener& announce_;
  double cancellation_ = 0;
};

}  // namespace

Likeness compare_results(SupportKernels& support, RunResult& actual, RunResult& expected,
                         const PhaseListener& announce) {
  Likeness all{.doubt = expected.doubt};
  for (Output& own : actual.outputs) {
    const std::string& name = own.description().name;
    const auto other =
        std::ranges::find_if(expected.outputs, [&](const Output& each) { return each.description().name == name; });
    if (other == expected.outputs.end()) {
      return {fmt::format(
          "there is no output '{}' to compare with; an output that only some variants have needs the role 'scratch'",
          name)};
    }
    Likeness one = OutputComparer(support, actual, own, expected, *other, announce).compare();
    if (!one.mismatch.empty()) return one;
    if (all.doubt.empty()) all.doubt = one.doubt;
  }
  return actual.outputs.size() == expected.outputs.size() ? all : Likeness{"this variant lacks one of the outputs"};
}

}  // namespace warpsweep
