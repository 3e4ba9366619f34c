#pragma once

#include "explain/instrumented.h"

namespace warpsweep {

// What a counting copy found on the card.
struct Counts {
  std::vector<counting::BlockCount> blocks;
  std::vector<counting::BlockCount> watched_blocks;
  counting::CountingHeader header;
  std::vector<counting::Record> log;
};

// These run the copies on the job's own data, and throw RowFailure.
Counts count_on_card(Session& session, const Job& job, const Instrumented& instrumented);
Timeline stamp_on_card(Session& session, const Job& job, const Instrumented& instrumented, double resident_warps);

}  // namespace warpsweep
