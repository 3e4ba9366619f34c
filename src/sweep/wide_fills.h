#pragma once

#include <map>
#include <optional>
#include <string>

#include "plan/bench.h"

namespace warpsweep {

// The default fill is small and positive, which hides a forgotten ReLU or clamp. So outputs are checked a second time,
// on the widest values that the kernel bears.
class WideFills {
 public:
  // Tries them on this job. None where the config gives every fill, or the job bears none.
  static std::optional<WideFills> borne_by(const Job& job, Bench& bench);

  // None where it has no such buffers. Integers of two bytes or more are often counts or indexes, and never negative.
  std::optional<WideFills> without_negative_counts() const;
  Job applied_to(Job job) const;
  std::string description() const;  // Leads a message. Empty where nothing is wider.

 private:
  enum class Range { as_timed, positive, both_signs, negative_counts };

  static Range widest_for(Scalar scalar);
  std::optional<std::int64_t> not_finite_in(const Job& job, Bench& bench) const;  // None where it fails.

  std::map<std::string, Range> ranges_;  // By the buffers' names.
};

}  // namespace warpsweep
