#include "sweep/rounds.h"

#include <algorithm>

#include "base/clock.h"
#include "base/enum_names.h"
#include "sweep/row_facts.h"

namespace warpsweep {

void Candidate::commit() const {
  if (row->status != Status::ok || samples_us.empty()) return;
  Time& time = row->set_samples(samples_us);
  time.batch = last.batch;
  time.timing = last.timing;
  row->shard.reset();
}

std::vector<Candidate*> pointers_to(std::deque<Candidate>& candidates) {
  std::vector<Candidate*> pointers;
  pointers.reserve(candidates.size());
  for (Candidate& candidate : candidates) pointers.push_back(&candidate);
  return pointers;
}

std::deque<Candidate> candidates_for(const std::vector<Row*>& rows, const ProblemSpace& space, Session& session) {
  std::deque<Candidate> candidates;
  for (Row* row : rows) {
    try {
      candidates.push_back({row, session.job_for(space.resolve(row->variant, session.device))});
    } catch (const RowFailure& failure) {
      row->fail(failure);
    }
  }
  return candidates;
}

void Rounds::take(std::vector<Candidate*> candidates) {
  if (!session_.device.is_gpu) {  // The compilers would take the very cores that are being timed.
    const TimeSpent waiting(session_.wall_s["compile"]);
    session_.compiler.wait_until_idle();
  }
  const TimeSpent spent(session_.wall_s["sample"]);
  std::erase_if(candidates, [](const Candidate* candidate) { return candidate->row->status != Status::ok; });
  std::ranges::shuffle(candidates, random_);
  std::vector<Bench::SampleOrder> orders;
  orders.reserve(candidates.size());
  for (const Candidate* candidate : candidates) orders.push_back({&candidate->job, candidate->estimate_us});
  const std::vector<Bench::SampleResult> results = session_.bench.sample(orders, cache_);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Candidate& candidate = *candidates[i];
    if (const auto* failure = std::get_if<RowFailure>(&results[i])) {
      candidate.row->fail(*failure);
      candidate.samples_us.clear();
    } else {
      const Timing before = candidate.samples_us.empty() ? Timing::gated : candidate.last.timing;
      candidate.last = std::get<Sample>(results[i]);
      candidate.last.timing = std::max(before, candidate.last.timing);  // One ungated sample marks the row.
      if (candidate.last.doubt) candidate.row->cast_doubt(candidate.last.doubt);
      candidate.samples_us.push_back(candidate.last.time_us);
    }
  }
}

void Rounds::note_card_state(const std::vector<Candidate*>& candidates) {
  if (!session_.kernels) return;
  const TimeSpent spent(session_.wall_s["sample"]);
  const auto state = session_.kernels->card_state();
  if (state) session_.note_clock(state->clock_mhz);
  for (const Candidate* candidate : candidates) {
    if (state && candidate->row->status == Status::ok) add_card_notes(*candidate->row, *state, session_.top_clock_mhz);
  }
}

void Rounds::measure_power(const std::vector<Candidate*>& candidates) {
  const TimeSpent spent(session_.wall_s["energy"]);
  for (const Candidate* candidate : candidates) {
    candidate->commit();
    Row& row = *candidate->row;
    if (!row.is_timed()) continue;
    try {
      row.set_power(session_.kernel_bench().watts(candidate->job, row.median_us()));
    } catch (const RowFailure& failure) {
      row.fail(failure);
    }
  }
}

void Rounds::warm_up(const std::vector<Candidate*>& candidates) {
  take(candidates);
  for (Candidate* candidate : candidates) {
    if (!candidate->samples_us.empty()) candidate->estimate_us = candidate->samples_us.back();
    candidate->samples_us.clear();
  }
}

}  // namespace warpsweep
