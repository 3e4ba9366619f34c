#include "explain/case.h"

#include <algorithm>
#include <filesystem>

#include "explain/thinning.h"
#include "ptx/pipes.h"

namespace warpsweep {
namespace {

double launch_floor_us(const Row& row, const Plan& plan, Ceilings& ceilings) {
  const auto time_us = [&](const char* study) { return figure_of(ceilings.rows(study), "median_us").value_or(0); };
  const auto later_steps =
      static_cast<double>(ceil_div(std::ssize(plan.steps), static_cast<std::int64_t>(plan.queues())) - 1);
  return time_us(row.timed().batch > 1 ? "launch-batched" : "launch") +
         (later_steps > 0 ? later_steps * time_us("launch-batched") : 0);
}

double resident_warps_of(const Row& row, const Plan& plan, const DeviceInfo& device) {
  double most = 0;
  for (const Launch* launch : plan.launches()) {
    const double groups = std::min(static_cast<double>(row.resources.groups_per_unit.value_or(0)),
                                   static_cast<double>(launch->groups.total()) / static_cast<double>(device.units));
    most = std::max(most, groups * static_cast<double>(ceil_div(launch->work_group.total(), 32)));
  }
  return most;
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace

Case::Case(Row& timed_row, const ResolvedVariant& resolved, Session& session, Ceilings& ceilings)
    : row(&timed_row), job(session.job_for(resolved)), session_(&session), ceilings_(&ceilings) {
  const std::vector<const Launch*> launches = job.plan.launches();
  evidence = {.time_us = row->median_us(),
              .units = session.device.units,
              .groups = job.plan.steps.size() == 1 && launches.size() == 1 ? launches.front()->groups.total() : 0,
              .resident_warps = resident_warps_of(*row, job.plan, session.device)};
}

void Case::take_stated_work(Overstatement& overstatement) {
  evidence.launch_us = launch_floor_us(*row, job.plan, *ceilings_);
  if (const double peak = session_->device.bus_gb_per_s; peak > 0 && session_->device.is_gpu)
    evidence.dram_efficiency = std::min(figure_of(ceilings_->rows("dram"), "gb_per_s").value_or(peak) / peak, 1.0);
  std::vector<Demand> demands = stated_demands(*row, job.plan, session_->device);
  // Counts will tell more, so a slow ceiling is not measured for this.
  if (can_be_counted()) std::erase_if(demands, [](const Demand& demand) { return demand.cause == Cause::compute; });
  stated_costs_ = overstatement.discounted(priced(std::move(demands)), evidence.time_us);
  judge({});
}

std::vector<Cost> Case::priced(std::vector<Demand> demands) {
  std::erase_if(demands, [](const Demand& demand) { return !(demand.amount > 0); });
  std::set<std::string> studies;
  for (const Demand& demand : demands) studies.insert(demand.ceiling.study);
  studies.erase("");
  ceilings_->prefetch({studies.begin(), studies.end()});
  return costs_of(demands, [&](const Ceiling& ceiling) {
    return figure_of(ceilings_->rows(ceiling.study), ceiling.figure, ceiling.axes);
  });
}

void Case::judge(std::vector<Cost> costs) {
  evidence.costs = std::move(costs);
  append(evidence.costs, stated_costs_);
  append(evidence.costs, priced(demands_of_steps(job.plan, session_->device)));
  if (counters) counters->correct(evidence, figure_of(ceilings_->rows("dram"), "gb_per_s"));

  // Compilers put the working folder in front of a file's name.
  const std::string folder = std::filesystem::current_path() / "";
  const bool take_turns = job.plan.queues() == 1;  // Kernels on several queues do not.
  for (Cost& cost : evidence.costs) {
    auto& [file, line, kernel] = cost.place;
    file.erase(0, file.starts_with(folder) ? folder.size() : 0);
    if (!kernel.empty()) kernel = take_turns ? job.program->kernel(kernel).name : "";
  }
  finding = find_bound(evidence);
}

void Case::judge_counts(const std::vector<counting::PipeLoad>& executed, Basis basis) {
  evidence.basis = basis;
  evidence.has_unpriced_products = has_unpriced_products(counted());
  std::vector<Demand> demands = instruction_demands(counted(), executed, basis);
  append(demands, memory_demands_);
  judge(priced(std::move(demands)));
}

void Case::count() {
  constexpr double longest_traced_us = 1e5;  // The copy may take tens of times as long, and runs twice or more.
  if (instrumented->basis == Basis::traced && evidence.time_us > longest_traced_us)
    throw RowFailure(Status::skipped, "machine code that runs for over 0.1 s is not traced");
  counts_ = count_on_card(*session_, job, *instrumented);
  pending_ = std::async(std::launch::async, [this] { return memory_demands(counted()); });
}

void Case::settle_counts() {
  if (!pending_.valid()) return;
  memory_demands_ = pending_.get();
  counts_.log = {};
  const bool is_unseen = has_any(instrumented->code, counting::Operation::Role::unseen_traffic);
  std::erase_if(memory_demands_, [&](const Demand& demand) {
    return is_unseen && (demand.part == CardPart::dram || demand.part == CardPart::waits);
  });
  std::erase_if(stated_costs_, [&](const Cost& cost) { return !is_unseen || cost.part != CardPart::dram; });
  judge_counts(counting::executed_loads(instrumented->code, counts_.blocks), instrumented->basis);
}

std::string Case::architecture() const {
  return job.program->target.empty() ? session_->device.architecture : job.program->target;
}

void Case::weigh_by(const std::string& disassembly) {
  const auto executed = ptx::executed_by_machine_code(*instrumented->listing, counts_.blocks, disassembly,
                                                      nvidia_capability(architecture()));
  if (executed) judge_counts(*executed, Basis::machine_code);
}

void Case::stamp() {
  evidence.timeline = stamp_on_card(*session_, job, *instrumented, evidence.resident_warps);
  finding = find_bound(evidence);
}

void Case::thin() {
  evidence.thinning = thin_out(*session_, *row, job, evidence.launch_us);
  finding = find_bound(evidence);
}

}  // namespace warpsweep
