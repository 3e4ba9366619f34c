#include "worker/comparing.h"

#include <fmt/format.h>

#include <algorithm>

#include "worker/output_pair.h"

namespace warpsweep {
namespace {

std::optional<std::string> difference_in_form(const Output& own, const Output& other) {
  const Buffer& buffer = own.description();
  if (own.region().scalar != other.region().scalar ||
      (buffer.reduce == Reduce::none) != (other.description().reduce == Reduce::none)) {
    return fmt::format("'{}' holds {}, expected {}; an axis that changes an output's type belongs in 'problem'",
                       buffer.name, buffer.type.name(), other.description().type.name());
  }
  if (overlap_of(own.extent(), other.extent())) return std::nullopt;
  return fmt::format(
      "'{}' has {} values, expected {}; partial results need 'reduce', and an axis that changes the work belongs in "
      "'problem'",
      buffer.name, own.region().scalars, other.region().scalars);
}

// Of the integers among a struct's floats.
std::optional<std::string> difference_in_integers(SupportKernels& support, const Output& own, const Output& other) {
  const IntegerFields& fields = own.description().integers;
  const std::int64_t bytes = bytes_of(own.region().scalar);
  const Scalar scalar = parse_element_type(fmt::format("i{}", 8 * bytes)).scalar;
  const std::int64_t scalars = std::min(own.region().scalars, other.region().scalars);
  for (const std::int64_t at : fields.at) {
    const auto field_of = [&](const Region& all) {
      return Region{all.memory,          scalar, all.offset_bytes + at * bytes, ceil_div(scalars - at, fields.every), 1,
                    fields.every * bytes};
    };
    const Region actual = field_of(own.region());
    const Region expected = field_of(other.region());
    const Difference found = at < scalars ? support.compare(actual, expected) : Difference{};
    if (found.count == 0) continue;
    return fmt::format("{} is the integer {}, expected {} ({} of {} such values are wrong)",
                       own.place(found.first * fields.every + at),
                       format_bits(scalar, support.read_bits(actual, found.first)),
                       format_bits(scalar, support.read_bits(expected, found.first)), found.count, actual.scalars);
  }
  return std::nullopt;
}

Likeness first_of(const Difference& found, SupportKernels& support, const Output& own, const Output& other,
                  const Overlap& overlap, std::string_view verb) {
  const Scalar scalar = own.region().scalar;
  const std::uint64_t actual = support.read_bits(overlap.actual, found.first);
  const std::uint64_t expected = support.read_bits(overlap.expected, found.first);
  const bool is_folded = own.description().reduce != Reduce::none;
  const bool is_poisoned = own.description().fill.kind == Fill::Kind::none && !is_folded;
  const bool is_unwritten = is_poisoned && actual == own.poison();
  std::string text = fmt::format("{} {}", own.place(overlap.index_in_actual(found.first)),
                                 is_unwritten ? "was never written" : "is " + format_bits(scalar, actual));
  if (!is_poisoned || expected != other.poison()) text += ", expected " + format_bits(scalar, expected);
  if (!is_folded) text += fmt::format(" ({} of {} values {})", found.count, own.region().scalars, verb);
  if (own.region().scalars != other.region().scalars)
    text += "; its size differs between variants, so it may need 'reduce'";
  if (is_unwritten) return {Likeness::Fault::unwritten, text};
  return {found.hopeless > 0 ? Likeness::Fault::not_finite : Likeness::Fault::value, text};
}

std::string words_of_doubt(DoubtCause cause, const std::string& name, const std::string& example, const char* key) {
  if (cause == DoubtCause::noisy_reference) {
    return fmt::format(
        "the rounding noise in '{}' is large enough to hide a bug; give the reference a more exact method, fill the "
        "inputs with {{\"random\": [-1, 1]}}, or set rtol under 'verify'",
        name);
  }
  const char* reason = "too much for rounding, and too little to be surely a bug";
  if (cause == DoubtCause::less_exact) reason = "since it rounds more coarsely than the output that it is held against";
  if (cause == DoubtCause::unmeasured_noise) reason = "perhaps by rounding, which could not be measured";
  return fmt::format("{}, {}; set {} under 'verify' to decide", example, reason, key);
}

Likeness compare_outputs(SupportKernels& support, OutputPair::Side actual, OutputPair::Side expected,
                         const PhaseListener& announce) {
  const Output& own = actual.output;
  const Output& other = expected.output;
  if (auto mismatch = difference_in_form(own, other)) return Likeness::wrong(std::move(*mismatch));
  if (auto mismatch = difference_in_integers(support, own, other)) return Likeness::wrong(std::move(*mismatch));
  OutputPair pair(support, actual, expected, announce);
  const Tally tally = pair.tally();
  const auto [ruling, cause] = judge(tally);
  const auto example = [&](std::string_view verb) {
    return first_of(pair.worst(), support, own, other, pair.overlap(), verb);
  };
  if (tally.noise && !actual.result.is_repeatable) return {Likeness::Fault::race, example("are wrong").mismatch};
  if (ruling == Ruling::right) return {};
  const char* const key = is_float(own.region().scalar) ? "rtol" : "atol";
  if (ruling == Ruling::cannot_tell)
    return {.doubt = {cause, words_of_doubt(cause, own.description().name, example("differ").mismatch, key)}};
  Likeness likeness = example("are wrong");
  if (!tally.has_tolerance && tally.kind != NumberKind::integer && pair.is_near())
    likeness.mismatch +=
        fmt::format("; rounding does not explain that, but if it is meant, set {} under 'verify'", key);
  return likeness;
}

}  // namespace

Likeness compare_results(SupportKernels& support, RunResult& actual, RunResult& expected,
                         const PhaseListener& announce) {
  Likeness all{.doubt = expected.doubt};
  for (Output& own : actual.outputs) {
    const std::string& name = own.description().name;
    const auto other =
        std::ranges::find_if(expected.outputs, [&](const Output& each) { return each.description().name == name; });
    if (other == expected.outputs.end()) {
      return Likeness::wrong(fmt::format(
          "there is no output '{}' to compare with; an output that only some variants have needs the role 'scratch'",
          name));
    }
    Likeness one = compare_outputs(support, {actual, own}, {expected, *other}, announce);
    if (one.is_wrong()) return one;
    if (!all.doubt || (one.doubt.is_of_a_difference() && !all.doubt.is_of_a_difference())) all.doubt = one.doubt;
  }
  return actual.outputs.size() == expected.outputs.size() ? all
                                                          : Likeness::wrong("this variant lacks one of the outputs");
}

}  // namespace warpsweep
