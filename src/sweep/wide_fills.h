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
  // Tries them on this job. None where the config gives every fill, or the job's outputs are never finite.
  static std::optional<WideFills> borne_by(const Job& job, Bench& bench);

  Job applied_to(Job job) const;
  std::string description() const;  // Leads a message. Empty where nothing is wider.

 private:
  enum class Range { as_timed, positive, both_signs };

  bool is_borne_by(const Job& job, Bench& bench) const;

  std::map<std::string, Range> ranges_;  // By the buffers' names.
};

}  // namespace warpsweep
