#pragma once

#include <future>

#include "explain/ceilings.h"
#include "explain/counted_demands.h"
#include "explain/counter_evidence.h"
#include "explain/finding.h"

namespace warpsweep {

// One row, and the evidence that has been gathered on it.
class Case {
 public:
  Case(Row& timed_row, const ResolvedVariant& resolved, Session& session, Ceilings& ceilings);

  bool can_be_counted() const { return can_be_instrumented(job, session_->device); }
  void take_stated_work(Overstatement& overstatement);  // What the plan and the config say.
  void count();                                         // On the card. Another thread then works through the log.
  void settle_counts();
  std::string architecture() const;  // Of the machine code that ran.
  void weigh_by(const std::string& disassembly);
  void stamp();
  void thin();

  Row* row;
  Job job;
  std::shared_ptr<const Instrumented> instrumented;
  std::optional<CounterEvidence> counters;
  Evidence evidence;
  Finding finding;
  bool is_spoken_of = false;  // By the verdict.
  bool has_copy_failed = false;
  bool has_thinning_failed = false;

 private:
  CountedRow counted() const {
    return {*row, job.plan, session_->device, instrumented->code, counts_, evidence.resident_warps};
  }
  std::vector<Cost> priced(std::vector<Demand> demands);
  void judge(std::vector<Cost> costs);
  void judge_counts(const std::vector<counting::PipeLoad>& executed, Basis basis);

  Session* session_;
  Ceilings* ceilings_;
  Counts counts_;
  std::future<std::vector<Demand>> pending_;
  std::vector<Demand> memory_demands_;
  std::vector<Cost> stated_costs_;  // Those that no count has replaced.
};

}  // namespace warpsweep
