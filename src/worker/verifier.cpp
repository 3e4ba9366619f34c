#include "worker/verifier.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep {
namespace {

// What was not written here may have been written somewhere else.
[[noreturn]] void reject(const Mismatch& mismatch, std::string_view lead = "") {
  if (mismatch.is_unwritten) throw StrayWrite(mismatch.text + "; if that is meant, give the output a 'fill'");
  throw RowFailure(Status::wrong_result, fmt::format("{}{}", lead, mismatch.text));
}

}  // namespace

std::optional<std::string> Verifier::run_poisoned(PlanRunner& runner, int round) {
  runner.poison(round);
  runner.reset();
  round == 0 ? runner.run_first(announce_) : runner.run(announce_);
  std::optional<std::string> changed_input;
  for (GuardedBuffer* buffer : runner.buffers()) {
    buffer->collect();
    buffer->check_guards();
    auto change = buffer->description().role == Role::input ? buffer->restore_if_changed() : std::nullopt;
    if (!changed_input) changed_input = std::move(change);
  }
  return changed_input;
}

void Verifier::run_and_check_inputs(PlanRunner& runner, int round) {
  if (const auto change = run_poisoned(runner, round)) throw RowFailure(Status::wrong_result, *change);
}

void Verifier::run_unchecked(PlanRunner& runner) { run_poisoned(runner, 0); }

void Verifier::keep_outputs(PlanId id, PlanRunner& runner) {
  std::vector<KeptOutput> outputs;
  for (GuardedBuffer* buffer : runner.buffers()) {
    if (!buffer->description().is_compared()) continue;
    if (const auto nan = find_nan(support_, *buffer, 0)) reject(*nan);
    outputs.emplace_back(support_, *buffer, runner.plan());
  }
  kept_.erase(id);
  kept_.emplace(id, std::move(outputs));
}

void Verifier::keep(PlanId id, PlanRunner& runner) {
  run_and_check_inputs(runner, 0);
  keep_outputs(id, runner);
}

std::optional<Mismatch> Verifier::compare(PlanRunner& runner, PlanId with, int round) {
  const std::vector<KeptOutput>& outputs = kept_.at(with);
  for (GuardedBuffer* buffer : runner.buffers()) {
    if (!buffer->description().is_compared()) continue;
    const std::string& name = buffer->description().name;
    const auto kept = std::ranges::find(outputs, name, &KeptOutput::name);
    if (kept == outputs.end())
      return Mismatch{fmt::format(
          "there is no output '{}' to compare with; an output that only some variants have needs the role 'scratch'",
          name)};
    if (auto mismatch = kept->compare(*buffer, runner.plan(), round)) return mismatch;
  }
  if (std::ranges::count_if(runner.plan().buffers, &Buffer::is_compared) == std::ssize(outputs)) return std::nullopt;
  return Mismatch{"this variant lacks one of the outputs"};
}

// A min or a max can come out right although most of its parts were never written.
std::set<std::string> Verifier::poisoned_partials(PlanRunner& runner, int round) {
  std::set<std::string> places;
  for (GuardedBuffer* buffer : runner.buffers()) {
    const Buffer& description = buffer->description();
    if (description.reduce == Reduce::none || description.fill.kind != Fill::Kind::none) continue;
    const std::vector<std::uint64_t> parts = support_.read_bits(buffer->region(), 0, description.scalars());
    const std::uint64_t poison = buffer->poison_bits(round);
    for (std::int64_t i = 0; i < description.scalars(); ++i) {
      if (parts[i] == poison) places.insert(buffer->place(i));
    }
  }
  return places;
}

Agreement Verifier::check(PlanId id, PlanRunner& runner, const std::vector<PlanId>& against) {
  run_and_check_inputs(runner, 0);
  const std::set<std::string> maybe_unwritten = poisoned_partials(runner, 0);
  Agreement agreement;
  for (const PlanId other : against) {
    const auto mismatch = compare(runner, other, 0);
    if (!mismatch) {
      agreement = {other};
      break;
    }
    if (mismatch->is_nan) reject(*mismatch);
    if (agreement.mismatch.empty()) agreement.mismatch = mismatch->text;
  }
  if (!agreement.match) keep_outputs(id, runner);

  // Another poison shows unwritten integers, which can equal any one poison by chance.
  try {
    run_and_check_inputs(runner, 1);
    for (const std::string& place : poisoned_partials(runner, 1)) {
      if (maybe_unwritten.contains(place)) reject({place + " was never written", true});
    }
    if (const auto mismatch = compare(runner, agreement.match.value_or(id), 1))
      reject(*mismatch, "the result varies between launches: ");
  } catch (const RowFailure&) {
    if (!agreement.match) forget(id);
    throw;
  }
  return agreement;
}

}  // namespace warpsweep
