#pragma once

#include "results/row.h"
#include "sweep/problem_space.h"
#include "sweep/second_look.h"
#include "sweep/session.h"

namespace warpsweep {

// Decides whose output is right, for one problem: by the reference, or else by the majority.
class OutputChecker {
 public:
  OutputChecker(Session& session, const ProblemSpace& space) : session_(session), space_(space) {}

  void recall(const Row& row);  // From before a resume.

  // Sets the row's `verified` or `agrees_with`. Throws RowFailure where it is wrong already.
  void verify(const Job& job, Row& row);

  // Without a reference, only the last variant settles who is wrong.
  void settle(const std::vector<Row*>& rows);

 private:
  // The variants that gave one output. Its first member's output is kept on the device.
  struct OutputClass {
    std::int64_t first = 0;
    std::size_t members = 0;
    std::optional<Job> job;
  };

  Job reference_job();
  std::map<std::string, Shape> unrounded_extents(const Plan& reference) const;
  void verify_by_reference(const Job& job, Row& row);
  void verify_by_agreement(const Job& job, Row& row);
  PlanId kept_output_of(OutputClass& output_class);
  void make_room_for_a_class();
  void rejoin_dropped_classes(const std::vector<Row*>& rows);
  Agreement compare_again(std::int64_t variant, OutputClass& output_class);

  Session& session_;
  const ProblemSpace& space_;
  std::optional<Job> reference_;
  std::optional<RowFailure> reference_failure_;
  int reference_failures_ = 0;
  std::vector<OutputClass> classes_;
  SecondLook second_look_{session_.bench};
};

}  // namespace warpsweep
