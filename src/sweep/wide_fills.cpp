#include "sweep/wide_fills.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace warpsweep {
namespace {

// Past where common activations level off, and small enough for sums of products in a half.
constexpr std::int64_t float_bound = 8;

Fill wide_fill(const Buffer& buffer, bool has_both_signs) {
  const Scalar scalar = buffer.type.scalar;
  Fill fill = buffer.fill;
  if (is_float(scalar)) {
    fill.first_bits = encode(scalar, Value(has_both_signs ? -float_bound : 0));
    fill.last_bits = encode(scalar, Value(float_bound));
  } else if (has_both_signs && is_signed(scalar)) {  // Larger integers would overflow, or index past an array.
    fill.first_bits = encode(scalar, Value(-static_cast<std::int64_t>(decode(scalar, fill.last_bits)) - 1));
  }
  return fill;
}

}  // namespace

Job WideFills::applied_to(Job job) const {
  job.id = new_plan_id();
  job.plan.is_second_look = true;
  for (Buffer& buffer : job.plan.buffers) {
    const auto range = ranges_.find(buffer.name);
    if (range != ranges_.end() && range->second != Range::as_timed && buffer.fill.kind == Fill::Kind::random)
      buffer.fill = wide_fill(buffer, range->second != Range::positive);
  }
  return job;
}

WideFills::Range WideFills::widest_for(Scalar scalar) {
  if (!is_float(scalar) && !is_signed(scalar)) return Range::as_timed;
  return is_float(scalar) || bytes_of(scalar) == 1 ? Range::both_signs : Range::negative_counts;
}

std::optional<WideFills> WideFills::without_negative_counts() const {
  WideFills narrower = *this;
  for (auto& [name, range] : narrower.ranges_) {
    if (range == Range::negative_counts) range = Range::as_timed;
  }
  return narrower.ranges_ == ranges_ ? std::nullopt : std::optional(narrower);
}

// A fault, or a read out of bounds, shows that the values are indexes.
std::optional<std::int64_t> WideFills::not_finite_in(const Job& job, Bench& bench) const {
  const Job wide = applied_to(job);
  try {
    const std::int64_t count = bench.check(wide, {}).not_finite;
    bench.forget_output(wide.id);
    return count;
  } catch (const RowFailure&) {
    return std::nullopt;
  }
}

std::optional<WideFills> WideFills::borne_by(const Job& job, Bench& bench) {
  WideFills widest;
  WideFills borne;
  for (const Buffer& buffer : job.plan.buffers) {
    if (!buffer.fill.is_default) continue;
    widest.ranges_[buffer.name] = widest_for(buffer.type.scalar);
    borne.ranges_[buffer.name] = Range::as_timed;
  }
  if (widest.ranges_.empty()) return std::nullopt;
  const auto at_widest = widest.not_finite_in(job, bench);
  if (at_widest == 0) return widest;
  const auto as_timed = borne.not_finite_in(job, bench);  // A mask has its infinities on any input.
  if (!as_timed) return std::nullopt;
  const auto is_borne = [&](std::optional<std::int64_t> not_finite) { return not_finite && not_finite <= as_timed; };
  if (is_borne(at_widest)) return widest;
  for (const auto& [name, widest_range] : widest.ranges_) {
    for (const Range range : {widest_range, widest_range == Range::both_signs ? Range::positive : Range::as_timed}) {
      WideFills wider = borne;
      wider.ranges_[name] = range;
      if (range == Range::as_timed || wider.ranges_ == widest.ranges_ || !is_borne(wider.not_finite_in(job, bench)))
        continue;
      borne = std::move(wider);
      break;
    }
  }
  return borne;
}

std::string WideFills::description() const {
  std::vector<std::string> names;
  for (const auto& [name, range] : ranges_) {
    if (range != Range::as_timed) names.push_back("'" + name + "'");
  }
  if (names.empty()) return "";
  const bool has_signs = std::ranges::any_of(ranges_, [](const auto& each) { return each.second > Range::positive; });
  return fmt::format("with {} values in {}, which a 'fill' can rule out: ", has_signs ? "negative or larger" : "larger",
                     fmt::join(names, ", "));
}

}  // namespace warpsweep
