#pragma once

#include "explain/evidence.h"
#include "plan/bench.h"
#include "ptx/instrument.h"
#include "sweep/session.h"

namespace warpsweep {

// What a counting copy found on the card.
struct Counts {
  std::vector<ptx::BlockCount> blocks;
  std::vector<ptx::BlockCount> watched_blocks;
  ptx::CountingHeader header;
  std::vector<ptx::Record> log;
};

std::set<std::string> kernels_of(const Job& job);

// A job's code, read once for all the rows that share it, and its instrumented copies.
struct Instrumented {
  explicit Instrumented(const Job& job);

  ptx::Listing listing;
  std::vector<ptx::Site> sites;
  Program counting;
  Program stamping;
};

// These run the copies on the job's own data, and throw RowFailure.
Counts count_on_card(Session& session, const Job& job, const Instrumented& code);
Timeline stamp_on_card(Session& session, const Job& job, const Instrumented& code, double resident_warps);

}  // namespace warpsweep
