#include "commands/inspect/launch_bounds.h"

namespace warpsweep {

occupancy::Exploration explore_within_bounds(const std::vector<BoundedQuery>& queries) {
  occupancy::Exploration exploration = occupancy::explore({queries.begin(), queries.end()});
  for (std::size_t i = 0; i < queries.size(); ++i) {
    occupancy::Answer& answer = exploration[i];
    if (!answer.result || queries[i].refusal.empty()) continue;
    occupancy::Occupancy result = *answer.result;
    result.message = queries[i].refusal + (result.message.empty() ? "" : "; " + result.message);
    result.groups_per_unit = 0;
    result.occupancy = 0;
    result.resource_limits.front() = 0;  // That of threads.
    result.limits.clear();
    for (std::size_t resource = 0; resource < result.resource_limits.size(); ++resource) {
      if (result.resource_limits.at(resource) == 0) result.limits.emplace_back(occupancy::resource_names.at(resource));
    }
    answer = {.query = answer.query, .result = result};  // Steps, waves and curves would promise groups.
  }
  return exploration;
}

}  // namespace warpsweep
