#include "worker/kept_output.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <set>

#include "base/enum_names.h"

namespace warpsweep {
namespace {

// One value per lane. A sum of integers wraps round as it would in the kernel.
std::vector<long double> fold(const std::vector<std::uint64_t>& parts, const Buffer& buffer) {
  const Scalar scalar = buffer.type.scalar;
  const auto lanes = static_cast<std::size_t>(buffer.type.lanes);
  std::vector<long double> folded(lanes);
  std::vector<std::uint64_t> wrapped(lanes);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const long double part = decode(scalar, parts[i]);
    long double& result = folded[i % lanes];
    if (buffer.reduce == Reduce::sum) {
      result = is_float(scalar) ? result + part : decode(scalar, wrapped[i % lanes] += parts[i]);
    } else if (i < lanes || std::isnan(part) || (buffer.reduce == Reduce::min ? part < result : part > result)) {
      result = part;
    }
  }
  return folded;
}

FoldFacts facts_of(const std::vector<std::uint64_t>& parts, Scalar scalar, long double folded) {
  long double squares = 0;
  std::int64_t nonzero = 0;
  for (const std::uint64_t bits : parts) {
    const long double part = decode(scalar, bits);
    squares += part * part;
    nonzero += part == 0 ? 0 : 1;
  }
  return {folded, std::max<std::int64_t>(nonzero, 1), static_cast<double>(std::sqrt(squares))};
}

// The median size of the nonzero values at a few places. A large value that repeats is a marker, such as 9999 or
// FLT_MAX for "nothing here". It may fill most of an output, and must not set the tolerance of the rest.
double typical_size(SupportKernels& support, const Region& region) {
  constexpr std::int64_t places = 4;
  constexpr double least_marker = 9999;
  std::multiset<double> sampled;
  for (std::int64_t place = 0; place < places && is_float(region.scalar); ++place) {
    const std::int64_t first = region.scalars / (2 * places) * (2 * place + 1);
    const std::int64_t end = place + 1 < places ? first + region.scalars / (2 * places) * 2 : region.scalars;
    if (end == first) continue;
    for (const std::uint64_t bits : support.read_bits(region, first, std::min<std::int64_t>(256, end - first))) {
      const auto size = static_cast<double>(std::abs(decode(region.scalar, bits)));
      if (std::isnormal(size)) sampled.insert(size);
    }
  }
  std::vector<double> sizes;
  std::ranges::copy_if(sampled, std::back_inserter(sizes),
                       [&](double size) { return size < least_marker || sampled.count(size) == 1; });
  return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

Mismatch describe_mismatch(GuardedBuffer& output, const Difference& difference, std::uint64_t actual,
                           const std::string& expected, int poison_round) {
  const Buffer& buffer = output.description();
  Mismatch mismatch;
  mismatch.is_unwritten = buffer.fill.kind == Fill::Kind::none && actual == output.poison_bits(poison_round);
  mismatch.is_nan = std::isnan(decode(buffer.type.scalar, actual));
  mismatch.text = fmt::format("{} {}{}{} ({} of {} values are wrong)", output.place(difference.first),
                              mismatch.is_unwritten ? "was never written" : "is " + output.value(actual),
                              expected.empty() ? "" : ", expected ", expected, difference.count, buffer.scalars());
  return mismatch;
}

}  // namespace

KeptOutput::KeptOutput(SupportKernels& support, GuardedBuffer& output, const Plan& plan)
    : support_(support), description_(output.description()), extent_(extent_of(output.region(), description_, plan)) {
  Region& region = extent_.region;
  if (description_.reduce != Reduce::none) {
    const std::vector<std::uint64_t> parts = support.read_bits(region, 0, region.scalars);
    folded_ = fold(parts, description_);
    fold_facts_ = facts_of(parts, region.scalar, folded_.front());
    return;
  }
  memory_ = support.device().allocate(description_.bytes(), Space::global);
  support.device().copy(output.memory(), *memory_, 0, description_.bytes(), 0);
  region.memory = memory_.get();
  region.offset_bytes = 0;
  typical_ = typical_size(support, region);
}

std::optional<Mismatch> KeptOutput::compare(GuardedBuffer& output, const Plan& plan, int poison_round) const {
  const Buffer& buffer = output.description();
  if (buffer.type.scalar != description_.type.scalar || (memory_ == nullptr) != (buffer.reduce != Reduce::none)) {
    return Mismatch{
        fmt::format("'{}' holds {}, expected {}; an axis that changes an output's type belongs in 'problem'", name(),
                    buffer.type.name(), description_.type.name())};
  }
  if (!memory_) return compare_folded(output, plan, poison_round);
  const auto overlap = overlap_of(extent_of(output.region(), buffer, plan), extent_);
  if (!overlap) {
    return Mismatch{
        fmt::format("'{}' has {} values, expected {}; partial results need 'reduce', and an axis that changes the work "
                    "belongs in 'problem'",
                    name(), buffer.scalars(), description_.scalars())};
  }
  const Margin margin = margin_for(plan, buffer, typical_);
  const auto difference = support_.compare(overlap->actual, overlap->expected, margin.rtol, margin.atol);
  if (!difference) return std::nullopt;
  const std::uint64_t expected = support_.read_bits(overlap->expected, difference->first);
  const bool expected_is_poison = buffer.fill.kind == Fill::Kind::none && expected == output.poison_bits(0);
  Mismatch mismatch = describe_mismatch(output, {difference->count, overlap->index_in_actual(difference->first)},
                                        support_.read_bits(overlap->actual, difference->first),
                                        expected_is_poison ? "" : output.value(expected), poison_round);
  if (buffer.scalars() != description_.scalars())
    mismatch.text += "; its size differs between variants, so it may need 'reduce'";
  return mismatch;
}

std::optional<Mismatch> KeptOutput::compare_folded(GuardedBuffer& output, const Plan& plan, int poison_round) const {
  const Buffer& buffer = output.description();
  const std::vector<std::uint64_t> parts = support_.read_bits(output.region(), 0, buffer.scalars());
  const std::vector<long double> folded = fold(parts, buffer);
  FoldFacts facts = fold_facts_;
  facts.parts = std::min(facts.parts, facts_of(parts, buffer.type.scalar, 0).parts);
  const Margin margin = folded_margin_for(plan, buffer, facts);
  if (std::ranges::equal(folded, folded_, [&](long double a, long double b) { return is_within(a, b, margin); }))
    return std::nullopt;

  const std::uint64_t poison = output.poison_bits(poison_round);
  const auto unwritten = std::ranges::find(parts, poison);
  if (unwritten != parts.end() && buffer.fill.kind == Fill::Kind::none) {
    return describe_mismatch(output, {std::ranges::count(parts, poison), unwritten - parts.begin()}, poison, "",
                             poison_round);
  }
  const auto shown = [&](const std::vector<long double>& lanes) {
    std::vector<std::string> texts;
    texts.reserve(lanes.size());
    for (const long double lane : lanes) texts.push_back(format_number(buffer.type.scalar, lane));
    return fmt::to_string(fmt::join(texts, " "));
  };
  return Mismatch{fmt::format("the {} of '{}' is {}, expected {}{}", name_of(buffer.reduce), name(), shown(folded),
                              shown(folded_), margin.rtol > 0 ? fmt::format(" (rtol is {:.2g})", margin.rtol) : "")};
}

std::optional<Mismatch> find_nan(SupportKernels& support, GuardedBuffer& output, int poison_round) {
  const Region region = output.region();
  const auto difference = is_float(region.scalar) ? support.compare(region, region, 0, 0) : std::nullopt;
  if (!difference) return std::nullopt;
  return describe_mismatch(output, *difference, support.read_bits(region, difference->first), "", poison_round);
}

}  // namespace warpsweep
