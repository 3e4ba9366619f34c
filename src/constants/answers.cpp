#include "constants/answers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/units.h"

namespace warpsweep::constants {
namespace {

using capture::Handover;

constexpr double most_noise = 64;     // In roundings. Beyond that, a part of the work could be missing unseen.
constexpr double noise_headroom = 4;  // Two runs show only a part of it.

// Threads and processes hand their data over in any order, so equal ones are paired wherever they stand.
std::vector<Handover> unmatched(std::vector<Handover> some, const std::vector<Handover>& others) {
  std::map<Handover, std::int64_t> counts;
  for (const Handover& each : others) ++counts[each];
  std::erase_if(some, [&](const Handover& each) { return counts[each]-- > 0; });
  return some;
}

// Those of the outputs of that size, or else of all. An output of integers beside them rules out floats.
std::set<Scalar> possible_floats(std::uint64_t bytes, const std::vector<KnownOutput>& outputs) {
  const bool has_that_size = std::ranges::count(outputs, bytes, &KnownOutput::bytes) > 0;
  std::set<Scalar> floats;
  for (const KnownOutput& output : outputs) {
    if (has_that_size && output.bytes != bytes) continue;
    if (output.scalar >= Scalar::f32) {
      floats.insert(output.scalar);
    } else if (has_that_size) {
      return {};
    }
  }
  return floats;
}

}  // namespace

Leeway leeway_for(const Changes& changes, bool has_rounding) {
  Leeway leeway{.has_rounding = has_rounding};
  for (const Change& change : changes) leeway.settings.emplace(std::to_string(change.from), std::to_string(change.to));
  return leeway;
}

Reference::Reference(Answers first, Answers second, std::filesystem::path store, std::vector<KnownOutput> outputs,
                     double rtol)
    : own_(std::move(first)),
      again_(std::move(second)),
      store_(std::move(store)),
      outputs_(std::move(outputs)),
      margin_{most_noise, rtol} {
  doubt_ = find_doubt();
}

Doubt Reference::find_doubt() {
  const std::vector<Handover>& seen = own_.handovers.seen;
  if (const auto& how = own_.handovers.unseen)
    return {DoubtCause::no_values,
            fmt::format("it takes data from the device {}, where that cannot be recorded", *how)};
  if (seen.empty()) return {DoubtCause::no_values, "it takes no data back from the device, so nothing can be compared"};
  if (std::ranges::none_of(seen, [&](const Handover& each) { return is_telling(store_ / each.file); }))
    return {
        DoubtCause::unmoved,
        "all that it takes back from the device is a flag or one value repeated, which a wrong build could give too"};
  double noise = 0;
  const Likeness again = compare_data(again_.handovers, noise);
  margin_.roundings = std::clamp(noise_headroom * noise, 1.0, most_noise);
  if (again.judgement.ruling == Ruling::right) return {};
  return {DoubtCause::noisy_reference, "its results differ from run to run; give it a fixed seed, if it has one"};
}

Likeness Reference::compare_data(const capture::Handovers& other, double& noise) const {
  const std::vector<Handover> wanted = unmatched(own_.handovers.seen, other.seen);
  const std::vector<Handover> found = unmatched(other.seen, own_.handovers.seen);
  if (other.unseen || !std::ranges::equal(wanted, found, {}, &Handover::bytes, &Handover::bytes))
    return {judge({.hopeless = 1}), false, "it takes another amount of data back from the device"};
  Likeness worst{.is_exact = wanted.empty()};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const DataMatch match = match_data(store_ / found[i].file, store_ / wanted[i].file,
                                       possible_floats(wanted[i].bytes, outputs_), margin_);
    noise = std::max(noise, match.roundings);
    const Judgement judgement = judge(match.tally);
    if (judgement.ruling == Ruling::right) continue;
    worst.judgement = judgement;
    worst.text = format_bytes(static_cast<double>(wanted[i].bytes)) + " that it takes back from the device differ";
    if (judgement.ruling == Ruling::wrong) break;
    worst.text += match.largest_gap > 0
                      ? fmt::format(" by {:.1e} of their size, perhaps by rounding; a larger --rtol accepts that",
                                    match.largest_gap)
                      : ", and --max-bytes has no room to see by how much";
  }
  return worst;
}

std::optional<std::string> Reference::steady_change(const Runs& before, const Runs& after, const Leeway& leeway) const {
  const auto change_in = [&](const auto& text_of) {
    std::vector<std::string> expected{text_of(own_), text_of(again_)};
    std::vector<std::string> actual;
    for (const Answers* run : before) expected.push_back(text_of(*run));
    for (const Answers* run : after) actual.push_back(text_of(*run));
    return changed_line(actual, expected, leeway);
  };
  for (const auto& text : own_.texts) {
    if (const auto line = change_in([&](const Answers& run) { return run.texts.at(text.first); }))
      return fmt::format("{} has {}", text.first, *line);
  }
  const auto line = change_in([&](const Answers& run) { return lines_like(run.errors, again_.errors); });
  return line ? std::optional("its standard error has " + *line) : std::nullopt;
}

std::optional<std::string> Reference::changed_file(const Answers& other, const Leeway& leeway) const {
  for (const auto& [name, data] : own_.data) {
    const WrittenData& found = other.data.at(name);
    const WrittenData& again = again_.data.at(name);
    if ((data.bytes == again.bytes && found.bytes != data.bytes) ||
        (data == again && found != data && !leeway.has_rounding))
      return name + " has other data";
  }
  return std::nullopt;
}

Likeness Reference::compare(const Answers& other, const Changes& changes) const {
  double unused = 0;
  Likeness likeness = compare_data(other.handovers, unused);
  if (likeness.judgement.ruling != Ruling::right) return likeness;
  if (other.handovers.has_overrun && !own_.handovers.has_overrun)
    return {judge({.hopeless = 1}), false, "it writes past the end of a buffer"};
  const Leeway leeway = leeway_for(changes, !likeness.is_exact);
  auto difference = steady_change({}, {&other}, leeway);
  if (!difference) difference = changed_file(other, leeway);
  return difference ? Likeness{judge({.hopeless = 1}), false, *difference} : likeness;
}

}  // namespace warpsweep::constants
