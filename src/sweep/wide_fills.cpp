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
      buffer.fill = wide_fill(buffer, range->second == Range::both_signs);
  }
  return job;
}

// A fault, or a read out of bounds, shows that the values are indexes. A timeout is thrown, so that it comes only once.
bool WideFills::is_borne_by(const Job& job, Bench& bench) const {
  const Job wide = applied_to(job);
  try {
    const bool is_finite = bench.check(wide, {}).is_finite;
    bench.forget_output(wide.id);
    return is_finite;
  } catch (const RowFailure& failure) {
    if (failure.status == Status::timeout) throw;
    return false;
  }
}

std::optional<WideFills> WideFills::borne_by(const Job& job, Bench& bench) {
  WideFills widest;
  WideFills borne;
  for (const Buffer& buffer : job.plan.buffers) {
    if (!buffer.fill.is_default) continue;
    widest.ranges_[buffer.name] = Range::both_signs;
    borne.ranges_[buffer.name] = Range::as_timed;
  }
  if (widest.ranges_.empty()) return std::nullopt;
  try {
    if (widest.is_borne_by(job, bench)) return widest;
    if (!borne.is_borne_by(job, bench)) return std::nullopt;
    for (const Buffer& buffer : job.plan.buffers) {
      for (const Range range : {Range::both_signs, Range::positive}) {
        const bool is_wider =
            is_float(buffer.type.scalar) || (range == Range::both_signs && is_signed(buffer.type.scalar));
        WideFills wider = borne;
        wider.ranges_[buffer.name] = range;
        if (!buffer.fill.is_default || !is_wider || wider.ranges_ == widest.ranges_ || !wider.is_borne_by(job, bench))
          continue;
        borne = std::move(wider);
        break;
      }
    }
  } catch (const RowFailure&) {
    return borne;
  }
  return borne;
}

std::string WideFills::description() const {
  std::vector<std::string> names;
  for (const auto& [name, range] : ranges_) {
    if (range != Range::as_timed) names.push_back("'" + name + "'");
  }
  if (names.empty()) return "";
  const bool has_signs =
      std::ranges::any_of(ranges_, [](const auto& each) { return each.second == Range::both_signs; });
  return fmt::format("with {} values in {}, which a 'fill' can rule out: ",
                     has_signs ? "negative and larger" : "larger", fmt::join(names, ", "));
}

}  // namespace warpsweep
