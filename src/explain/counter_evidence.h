#pragma once

#include <map>

#include "analysis/bound.h"
#include "explain/traffic.h"
#include "results/row.h"

namespace warpsweep {

// Read for every row, in a few passes.
std::vector<std::string> traffic_counters();

// These take many passes, so they are read only for rows that nothing else explains.
std::vector<std::string> activity_counters();

// One row's readings.
class CounterEvidence {
 public:
  void add(const std::vector<std::string>& names, const std::vector<double>& readings);

  std::vector<Metric> metrics() const;
  std::string remark_on(const std::string& bound) const;  // The figure that bears on it, in brackets.

  // Each busy part of the card, with the time that it was busy.
  std::vector<Floor> busy_parts(const std::optional<Traffic>& traffic, double time_us) const;

  // Where no part is busy: what the warps wait for.
  std::optional<Floor> longest_wait(const std::optional<Traffic>& traffic, double net_us) const;

 private:
  double reading(const std::string& counter) const { return readings_.contains(counter) ? readings_.at(counter) : 0; }
  std::optional<double> dram_bytes() const;
  double busy_us(const std::string& percent_counter) const;
  std::optional<double> sectors_per_request(const std::string& operation) const;

  double most_sectors_per_request() const;
  bool is_uncoalesced(const std::optional<Traffic>& traffic) const;

  std::map<std::string, double> readings_;
};

}  // namespace warpsweep
