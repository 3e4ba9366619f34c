#include "explain/explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "backends/compiling.h"
#include "backends/table.h"
#include "base/clock.h"
#include "base/enum_names.h"
#include "base/invariant.h"
#include "base/text.h"
#include "explain/advice.h"
#include "explain/counter_evidence.h"
#include "results/reason.h"
#include "sweep/job.h"
#include "sweep/rounds.h"

namespace warpsweep {
namespace {

constexpr std::size_t most_rows_in_full = 64;  // A larger sweep is after its winner, and gets less time.
constexpr std::size_t batch_size = 64;
constexpr double leaders_s = 3;  // A sweep that explains only those may spend this on it, and as long as on all else.
constexpr double disassembly_s = 0.5;  // Most of it is the tool's start.

// Evidence is a bonus, so its failure is only noted.
void attempt(Case& each, const auto& step, bool Case::* has_failed = &Case::has_copy_failed) {
  try {
    if (!(each.*has_failed)) std::invoke(step, each);
  } catch (const RowFailure& failure) {
    each.*has_failed = true;
    each.row->add_note("its work could not be examined on the card: " + first_line(failure.what()));
  }
}

// By the verdict, or by `tune`. `timed` has the fastest first.
std::vector<const Row*> rows_spoken_of(const std::vector<Row*>& timed, bool has_only_leaders) {
  std::vector<const Row*> rows = best_of_each_memory({timed.begin(), timed.end()});
  if (has_only_leaders) std::copy_n(timed.begin(), std::min<std::size_t>(timed.size(), 3), std::back_inserter(rows));
  if (!timed.empty() && !has_only_leaders) rows.push_back(timed.back());
  std::ranges::copy_if(timed, std::back_inserter(rows), &Row::is_baseline);
  return rows;
}

}  // namespace

Explainer::Explainer(Session& session, Progress& progress, std::filesystem::path evidence_file)
    : session_(session),
      progress_(progress),
      evidence_file_(std::move(evidence_file)),
      ceilings_(session),
      instrumenter_(session.device),
      counts_(session.options.counts) {
  if (counts_ && !backend_of(session.device).has_counters) {
    const auto able = std::ranges::find_if(all_backends(), &Backend::has_counters);
    progress.warn(fmt::format("--counters needs {}, so {} goes on without them", able->title, session.device.id));
    counts_ = false;
  }
  if (!session.options.explains) return;
  ceilings_.prefetch({"launch", "dram"});
  if (runs_ptx(session.device)) ceilings_.prefetch({"l2", "pipes"});
}

void Explainer::prepare(const ProblemSpace& space) try {
  if (!session_.options.explains || !backend_of(session_.device).machine_kernel_of || space.chosen.empty()) return;
  const ResolvedVariant first = space.resolve(space.chosen.front(), session_.device);
  if (!first.program || first.program->compiled_ending.empty()) return;
  if (const Job job = session_.job_for(first); can_be_instrumented(job, session_.device)) instrumenter_.start(job);
} catch (const RowFailure&) {
  return;  // Its row will tell.
}

void Explainer::anticipate(const ProblemSpace& space, std::vector<Row*> timed) try {
  // A compiler that opens the card would disturb the final.
  if (!session_.options.explains || session_.options.explains_only_leaders || !runs_ptx(session_.device) ||
      compiling_opens_device(backend_of(session_.device), session_.device))
    return;
  std::ranges::stable_sort(timed, {}, &Row::median_us);
  const std::size_t idle_cores = (session_.compiler.jobs() + 1) / 2;
  if (timed.size() > idle_cores + 1)
    timed.erase(timed.begin() + static_cast<std::ptrdiff_t>(idle_cores), timed.end() - 1);
  for (const Row* row : timed) {
    const Job job = session_.job_for(space.resolve(row->variant, session_.device));
    if (can_be_instrumented(job, session_.device)) instrumenter_.start(job, &session_.compiler);
  }
} catch (const RowFailure&) {
  return;  // Its row will tell.
}

void Explainer::explain(const ProblemSpace& space, std::vector<Row>& rows) {
  if (!session_.options.explains && !counts_) return;
  // The ceilings' own compiling and sampling belong to this too.
  const std::map<std::string, double> wall_before_s = session_.wall_s;
  start_s_ = monotonic_s();
  overstatement_ = {};
  std::vector<Row*> timed;
  for (Row& row : rows) {
    if (row.is_timed()) timed.push_back(&row);
  }
  std::ranges::stable_sort(timed, {}, &Row::median_us);
  const bool has_only_leaders = session_.options.explains_only_leaders;
  std::vector<const Row*> spoken_of = rows_spoken_of(timed, has_only_leaders);
  double sweep_s = 0;
  for (const auto& [name, seconds] : wall_before_s) sweep_s += name == "explain" ? 0 : seconds;
  if (has_only_leaders && session_.wall_s["explain"] > leaders_s + sweep_s) spoken_of.clear();
  std::ranges::stable_partition(timed, [&](const Row* row) { return std::ranges::count(spoken_of, row) > 0; });

  is_small_ = timed.size() <= most_rows_in_full && !has_only_leaders;
  const double spare_s = has_only_leaders ? 0 : (sweep_s - 1) / 2 - spent_on_large_s_;
  budget_s_ = is_small_ ? std::max(10.0, spare_s) : spare_s;
  for (std::size_t first = 0; first < timed.size(); first += batch_size) {
    const auto batch = std::span(timed).subspan(first, std::min(batch_size, timed.size() - first));
    std::vector<Case> cases = open_cases(space, {batch.begin(), batch.end()});
    for (Case& each : cases) each.is_spoken_of = std::ranges::count(spoken_of, each.row) > 0;
    explain_batch(cases);
  }
  if (!ceilings_.failure().empty()) progress_.warn(ceilings_.failure());
  spent_on_large_s_ += is_small_ ? 0 : spent_s();
  session_.wall_s = wall_before_s;
  session_.wall_s["explain"] += monotonic_s() - start_s_;
}

void Explainer::explain_batch(std::vector<Case>& cases) {
  const double before_counters_s = spent_s();
  for (Case& each : cases) read_counters(each);
  budget_s_ += spent_s() - before_counters_s;  // The user asked for those.
  if (session_.options.explains) {
    examine(cases);
    for (Case& each : cases) conclude(each);
  }
  for (const Case& each : cases) instrumenter_.forget(each.job);
  session_.kernel_bench().forget_plans_except({});
}

std::vector<Case> Explainer::open_cases(const ProblemSpace& space, const std::vector<Row*>& rows) {
  std::vector<ResolvedVariant> resolved;
  for (const Row* row : rows)
    prefetch_job(resolved.emplace_back(space.resolve(row->variant, session_.device)), session_.device,
                 session_.compiler);
  std::vector<Case> cases;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    try {
      cases.emplace_back(*rows[i], resolved[i], session_, ceilings_);
    } catch (const RowFailure&) {
      rows[i]->reason = {.bound = Finding().bound()};
    }
  }
  return cases;
}

bool Explainer::has_time_for(const Case& each) const { return each.is_spoken_of || spent_s() < budget_s_; }

bool Explainer::instrument(Case& each) {
  attempt(each, [&](Case& /*each*/) {
    each.instrumented = instrumenter_.get(each.job);
    each.instrumented->counting.prefetch(session_.compiler);
  });
  return !each.has_copy_failed;
}

void Explainer::examine(std::vector<Case>& cases) {
  std::vector<Case*> queue;
  for (const Case& each : cases) {
    if (each.is_spoken_of && each.can_be_counted()) instrumenter_.start(each.job);
  }
  for (Case& each : cases) {
    if (each.is_spoken_of && each.can_be_counted() && instrument(each))
      each.instrumented->stamping.prefetch(session_.compiler);
  }
  for (Case& each : cases) {
    each.take_stated_work(overstatement_);
    if (each.can_be_counted()) queue.push_back(&each);
  }
  std::ranges::stable_partition(queue,
                                [](const Case* each) { return each->is_spoken_of || each->finding.named.empty(); });
  // Nearly every count needs these, and the card is free while the first copies compile.
  if (!queue.empty()) std::ranges::for_each(std::array{"pipes", "l2"}, [&](const char* name) { ceilings_.rows(name); });
  count(queue);
  for (Case* each : queue) each->settle_counts();
  weigh_by_machine_code(queue);
  for (const Case* each : queue) {
    if (each->finding.wants_timeline && has_time_for(*each)) each->instrumented->stamping.prefetch(session_.compiler);
  }
  for (Case* each : queue) {
    if (each->finding.wants_timeline && has_time_for(*each)) attempt(*each, &Case::stamp);
    if (each->finding.wants_thinning && has_time_for(*each)) attempt(*each, &Case::thin, &Case::has_thinning_failed);
  }
}

void Explainer::count(const std::vector<Case*>& queue) {
  constexpr std::size_t compiles_ahead = 16;
  for (std::size_t i = 0, compiling = 0; i < queue.size() && has_time_for(*queue[i]); ++i) {
    // Half of the time is left for what follows.
    if (!queue[i]->is_spoken_of && 2 * spent_s() > budget_s_) break;
    for (; compiling < std::min(i + compiles_ahead, queue.size()) && has_time_for(*queue[compiling]); ++compiling)
      instrument(*queue[compiling]);
    const double before_s = spent_s();
    attempt(*queue[i], &Case::count);
    // The others compile meanwhile, so a small sweep loses no rows to one slow compile.
    if (queue[i]->is_spoken_of && is_small_) budget_s_ += 2 * (spent_s() - before_s);
  }
}

void Explainer::weigh_by_machine_code(const std::vector<Case*>& cases) {
  const auto able = std::ranges::find_if(all_backends(), &Backend::disassemble_by_ptx_line);
  if (able == all_backends().end()) return;
  std::map<std::string, std::shared_future<std::string>> disassemblies;
  std::vector<Case*> waiting;
  const auto finish = [&] {
    for (Case* each : std::exchange(waiting, {})) each->weigh_by(disassemblies.at(each->job.plan.program_key).get());
    disassemblies.clear();
  };
  for (Case* each : cases) {
    const bool has_time = spent_s() + disassembly_s < budget_s_ || each == cases.front();
    if (!each->finding.wants_machine_code || !has_time) continue;
    auto& disassembly = disassemblies[each->job.plan.program_key];
    if (!disassembly.valid())
      disassembly =
          std::async(std::launch::async, able->disassemble_by_ptx_line, *each->job.program, each->architecture());
    waiting.push_back(each);
    if (disassemblies.size() >= std::thread::hardware_concurrency()) finish();
  }
  finish();
}

void Explainer::read_counters(Case& each) try {
  if (!counts_ || !each.job.program) return;
  const std::vector<double> readings = session_.kernel_bench().read_counters(
      each.job, present(each.row->cache, "a kernel's row has a cache state"), wanted_counters());
  each.counters.emplace().add(wanted_counters(), readings);
  if (auto& time = each.row->time) std::ranges::copy(each.counters->metrics(), std::back_inserter(time->metrics));
} catch (const std::runtime_error& failure) {
  progress_.warn(fmt::format("the sweep goes on without counters: {}", failure.what()));
  counts_ = false;
}

void Explainer::conclude(Case& each) {
  Row& row = *each.row;
  Reason& reason = row.reason.emplace();
  for (const Floor& limit : each.finding.limits)
    reason.limits.push_back({name_of(limit.cause), limit.floor_us, limit.phrase});
  reason.bound = each.finding.bound();
  reason.explanation = each.finding.explanation + (each.counters ? each.counters->remark_on(each.finding.cause()) : "");
  reason.advice = advice_for(each.finding, each.evidence);
  reason.basis = each.counters ? Basis::counters : each.evidence.basis;
  const bool is_unfinished =
      each.evidence.basis == Basis::stated || each.finding.wants_timeline || each.finding.wants_thinning;
  if (is_unfinished && each.job.program && each.finding.named.empty()) {
    if (const auto& spill_bytes = row.resources.spill_bytes; spill_bytes && *spill_bytes > 0)
      reason.advice.push_back(
          {fmt::format("spills {} bytes; allow more registers, or keep fewer values alive", *spill_bytes)});
    if (!session_.device.is_gpu || (session_.options.explains_only_leaders && !each.is_spoken_of)) {
      reason.explanation.clear();
    } else if (!each.can_be_counted()) {
      reason.explanation +=
          " (its work can be counted only through CUDA or OpenCL on NVIDIA's cards, so the evidence is thin)";
    } else if (!each.has_copy_failed && !each.has_thinning_failed) {
      reason.explanation = "was not examined, to save time; sweep fewer variants to have it examined";
    }
  }
  if (evidence_file_.empty()) return;
  const nlohmann::json line{{"study", row.study},
                            {"problem", describe(row.problem)},
                            {"variant", row.variant},
                            {"evidence", json_of(each.evidence)}};
  std::ofstream(evidence_file_, std::ios::app)
      << line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

}  // namespace warpsweep
