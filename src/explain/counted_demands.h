#pragma once

#include "explain/counted_job.h"
#include "explain/demands.h"

namespace warpsweep {

// A row whose work was counted on the card.
struct CountedRow {
  const Row& row;
  const Plan& plan;
  const DeviceInfo& device;
  const counting::Code& code;
  const Counts& counts;
  double resident_warps = 0;  // In a unit.

  double warps_at(std::size_t block) const { return static_cast<double>(counts.blocks[block].warps); }
};

// Of its loads, stores and atomics, with the waits that they cause.
std::vector<Demand> memory_demands(const CountedRow& counted);

// Of its chains of dependent operations. `load_cycles` holds the latency of each that reads memory, and otherwise 0.
std::vector<Demand> waiting_demands(const CountedRow& counted, const std::vector<double>& load_cycles);

// Of its instructions, spills among them.
std::vector<Demand> instruction_demands(const CountedRow& counted, const std::vector<counting::PipeLoad>& executed,
                                        Basis basis);

// Of matrices, which those demands leave out.
bool has_unpriced_products(const CountedRow& counted);

inline Ceiling pipe_ceiling(const std::string& pipe) { return {"pipes", "each_ns", "pipe=" + pipe}; }

// Shared memory is taken from it.
double l1_bytes_of(const CountedRow& counted);

}  // namespace warpsweep
