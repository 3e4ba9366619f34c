#pragma once

#include "results/results.h"
#include "sweep/problem_space.h"
#include "sweep/session.h"

namespace warpsweep {

// The rows of the built-in studies under probe/ for one device. Each is measured when it is first needed, and kept
// on disk for that card, driver and source. A study with no source for the device's back end has no rows.
class Ceilings {
 public:
  explicit Ceilings(Session& session) : session_(session) {}

  void prefetch(const std::vector<std::string>& names);  // Starts the compiles of those not yet measured.
  const std::vector<Row>& rows(const std::string& name);

  // Why a study that was needed gave no figure; empty where all did.
  const std::string& failure() const { return failure_; }

  void discard(const std::string& name) { entry(name).rows.reset(); }  // So that it is measured again.

 private:
  struct Entry {
    Study study;
    std::filesystem::path path;
    std::optional<std::vector<Row>> rows;
  };

  Entry& entry(const std::string& name);
  const std::vector<Row>& measure(const std::string& name);
  std::vector<ProblemSpace> spaces(const Entry& entry) const;

  Session& session_;
  std::map<std::string, Entry> entries_;
  std::string failure_;
};

// A timed row's metric, or one of its fields median_us, gb_per_s and gflop_per_s.
std::optional<double> figure_of(const Row& row, const std::string& name);

// The figure of the first timed row whose axes, as in "kind=pinned to=card", start with `problem`.
std::optional<double> figure_of(const std::vector<Row>& rows, const std::string& name, const std::string& problem = "");

}  // namespace warpsweep
