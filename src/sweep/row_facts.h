#pragma once

#include "occupancy/model.h"
#include "results/row.h"
#include "sweep/problem_space.h"
#include "sweep/session.h"

namespace warpsweep {

// A row that says which variant it is, and nothing else yet.
Row blank_row(const ProblemSpace& space, std::int64_t variant, const DeviceInfo& device);

// The launch of the kernel that takes longest; null where nothing is launched. With several kernels it runs the job.
const Launch* main_launch(const Job& job, Session& session);

occupancy::Usage usage_of(const CompiledKernel& kernel, const Launch& launch);

// Registers, shared memory, spills and occupancy, as far as they are known.
void add_resources(Row& row, const CompiledKernel& kernel, const Launch& launch, const DeviceInfo& device);

// What the compiler tells of all the job's launches.
void add_compiler_facts(Row& row, const Job& job, const DeviceInfo& device);

// Warns where the rate is the cache's rather than the memory's.
void add_cache_notes(Row& row, const Plan& plan, const DeviceInfo& device);

// Says so on the row where the card was throttled or shared.
void add_card_notes(Row& row, const CardState& state, std::int64_t top_clock_mhz);

// The study's own metrics, for a row that is timed.
void add_metrics(Row& row, const ProblemSpace& space, Session& session);

void add_cluster_limit(Row& row, const Job& job, const Launch& launch, Session& session);
void add_observation(Row& row, const Observation& seen);

}  // namespace warpsweep
