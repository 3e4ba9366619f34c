#include "occupancy/exploration.h"

namespace warpsweep::occupancy {
namespace {

Occupancy refused(Occupancy result, const std::string& reason) {
  result.message = reason + (result.message.empty() ? "" : "; " + result.message);
  result.groups_per_unit = 0;
  result.occupancy = 0;
  result.resource_limits.front() = 0;  // That of threads.
  result.limits.clear();
  for (std::size_t resource = 0; resource < result.resource_limits.size(); ++resource) {
    if (result.resource_limits.at(resource) == 0) result.limits.emplace_back(resource_names.at(resource));
  }
  return result;
}

Answer answer_to(const Query& query) {
  Answer answer{.query = query};
  if (!query.error.empty()) return answer;
  const Architecture& architecture = query.target.architecture;
  Usage& usage = answer.query.usage;
  usage.threads = query.work_group.total();
  const Occupancy result = occupancy_of(architecture, query.work_group, usage);
  answer.result = query.refusal.empty() ? result : refused(result, query.refusal);
  if (!query.refusal.empty()) return answer;  // Steps, waves and curves would promise groups.
  if (query.grid_groups && query.target.units)
    answer.waves = waves_of(*query.grid_groups, result.groups_per_unit, *query.target.units);
  answer.curves = curves_of(architecture, usage);
  if (shape_problem(architecture, query.work_group).empty()) {
    answer.steps = steps_up(architecture, usage);
  } else {
    // Steps and curves see only the thread count, and would promise groups to a shape that no saving can launch.
    std::erase_if(answer.curves, [](const Curve& curve) { return curve.axis != "threads"; });
  }
  return answer;
}

}  // namespace

Exploration explore(const std::vector<Query>& queries) {
  Exploration exploration;
  exploration.reserve(queries.size());
  for (const Query& query : queries) exploration.push_back(answer_to(query));
  return exploration;
}

}  // namespace warpsweep::occupancy
