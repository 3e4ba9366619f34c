#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "explain/evidence.h"
#include "results/row.h"

namespace warpsweep {

// Read for every row, in a few passes.
std::vector<std::string> wanted_counters();

// One row's readings.
class CounterEvidence {
 public:
  void add(const std::vector<std::string>& names, const std::vector<double>& readings);

  std::vector<Metric> metrics() const;
  std::string remark_on(Cause bound) const;  // The figure that bears on it, in brackets.

  // Puts the counted bytes in place of DRAM's estimated ones. `dram_gb_per_s` is the ceiling, where it is known.
  void correct(Evidence& evidence, std::optional<double> dram_gb_per_s) const;

 private:
  double reading(const std::string& counter) const { return readings_.contains(counter) ? readings_.at(counter) : 0; }
  std::optional<double> dram_bytes() const;
  std::optional<double> sectors_per_request(const std::string& operation) const;

  double stalled_share(const char* reason) const;
  double most_sectors_per_request() const;

  std::map<std::string, double> readings_;
};

}  // namespace warpsweep
