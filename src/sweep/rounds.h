#pragma once

#include <deque>
#include <random>

#include "results/row.h"
#include "sweep/problem_space.h"
#include "sweep/session.h"

namespace warpsweep {

// The most variants that are loaded and sampled together.
constexpr std::size_t cohort_size = 32;

// A verified variant while it is being sampled. Its samples reach its row only through `commit`.
struct Candidate {
  Row* row = nullptr;
  Job job;
  std::vector<double> samples_us;
  std::optional<double> estimate_us;
  Sample last;

  void commit() const;
};

// A row that can no longer run is failed, and left out.
std::deque<Candidate> candidates_for(const std::vector<Row*>& rows, const ProblemSpace& space, Session& session);

std::vector<Candidate*> pointers_to(std::deque<Candidate>& candidates);

// Samples candidates one each in turn, in a new order every round, so that drift and neighbours hit all alike.
class Rounds {
 public:
  Rounds(Session& session, Cache cache) : session_(session), cache_(cache), random_(session.options.seed) {}

  // A candidate that fails has its row failed and its samples dropped.
  void take(std::vector<Candidate*> candidates);

  // A round that does not count: it raises the clocks and sizes the batches.
  void warm_up(const std::vector<Candidate*>& candidates);

  // Repeats each for half a second, and gives its row the card's power.
  void measure_power(const std::vector<Candidate*>& candidates);

  // Looks at the card right after their rounds, and marks their rows if it is throttled or shared.
  void note_card_state(const std::vector<Candidate*>& candidates);

 private:
  Session& session_;
  Cache cache_;
  std::mt19937_64 random_;
};

}  // namespace warpsweep
