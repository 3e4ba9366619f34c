// survey -> choose -> save -> sweep -> propose -> confirm -> check -> constants
#include "commands/tune/tune.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "commands/tune/confirmation.h"
#include "commands/tune/race_check.h"
#include "commands/tune/random_check.h"
#include "commands/tune/source_tuning.h"
#include "commands/tune/sweep_request.h"
#include "commands/tune/triton_trials.h"
#include "commands/tune/wording.h"
#include "results/result_folder.h"

namespace warpsweep {
namespace {

constexpr double least_saved_share = 0.001;  // Of the kernel time, unless --kernel asks for that kernel.

Tuning tuning_of(const EndedRun& survey, const std::vector<CapturedKernel>& kernels, const capture::SavingRule& rule) {
  Tuning tuning{.program_exit_status = survey.exit_status,
                .max_bytes = rule.max_bytes,
                .notes = {survey.profile.problems.begin(), survey.profile.problems.end()}};
  for (const CapturedKernel& kernel : kernels) tuning.kernels.push_back(summary_of(kernel, rule.launch.has_value()));
  return tuning;
}

triton::Search search_of(const RunRequest& sweep) {
  constexpr std::size_t usual_configs = 40;
  return {sweep.options.budget.value_or(usual_configs), sweep.compile.jobs_on_this_machine(),
          sweep.compile.deadlines.compile_s};
}

class Tuner {
 public:
  Tuner(const TuneRequest& request, Steps& steps)
      : request_(request),
        steps_(steps),
        most_runs_(request.runs.value_or(default_runs)),
        capturer_(request.capture, most_runs_ > 1 || request.source, search_of(request.sweep)) {}

  TuneOutcome run() {
    build();
    survey();
    std::exception_ptr stopped_by;
    try {
      save();
      sweep();
      confirm();
      check_races();
      tune_constants();
    } catch (const std::exception&) {
      stopped_by = std::current_exception();
      unconfirmed_ = "tune was stopped";
      if (findings_ && !findings_->attempts.empty())
        notes_.emplace_back(
            "files that the program writes outside --source may be those of a build with other constants");
    }
    std::ranges::for_each(parts_, withdraw_unchecked_arrays);
    withdraw_for_races();
    return finish(stopped_by);
  }

 private:
  bool may_run_again(std::int64_t times) { return !unconfirmed_ && capturer_.runs().count() + times <= most_runs_; }

  void build() {
    if (!request_.source) return;
    steps_.begin("building a copy of " + request_.source->source.string());
    constants::SourceTree& tree = workshop_
                                      .emplace(*request_.source, request_.capture.program.command.front(),
                                               request_.capture.out, capturer_.out().work())
                                      .tree();
    capturer_.runs().move_to_copy(tree.in_copy({request_.capture.program.command}, tree.first()));
  }

  void survey() {
    steps_.begin(
        most_runs_ == 1 || workshop_
            ? "running the program"
            : fmt::format("running the program, up to {} times in all; with --runs 1 it runs only once", most_runs_));
    survey_ = &capturer_.survey();
    if (most_runs_ == 1) unconfirmed_ = "--runs 1 leaves no run for that";
    if (const auto& doubt = capturer_.runs().doubt(); doubt && !request_.runs) {
      unconfirmed_ = "the program was not run again";
      notes_.push_back(
          fmt::format("the program was not run again, since {}; give --runs 3 if that does no harm", *doubt));
    }
  }

  // Whether the run went as the first did.
  bool has_ended_well(const EndedRun& later) {
    if (later.was_interrupted) {
      notes_.push_back(
          fmt::format("run {} of the program was interrupted, so the files that it writes may not be whole",
                      capturer_.runs().count()));
      return false;
    }
    if (const auto& failure = later.profile.write_failure) {
      notes_.push_back(*failure);
      unconfirmed_ = "the program's later run could not be recorded";
      return false;
    }
    if (later.exit_status == survey_->exit_status) return true;
    unconfirmed_ = "the program's later run failed";
    notes_.push_back(fmt::format("run {} of the program ended with status {}, and the first with {}",
                                 capturer_.runs().count(), later.exit_status, survey_->exit_status));
    return false;
  }

  // The last run is kept for confirming.
  void save() {
    bool was_interrupted = survey_->was_interrupted;
    const auto orders = !was_interrupted && may_run_again(2) ? capturer_.orders_to_save() : std::nullopt;
    if (orders) {
      const EndedRun later =
          capturer_.runs().again(*orders, steps_.begin("running it again, to save the launches that matter"));
      has_ended_well(later);
      was_interrupted = later.was_interrupted;
    }
    kernels_ = capturer_.make_configs(finder_);
    for (const CapturedKernel& kernel : kernels_) {
      for (const SavedLaunch& saved : kernel.saved) parts_.push_back({&kernel, &saved});
    }
    if (was_interrupted) throw Interrupted();
    throw_if_interrupted();
  }

  void sweep() {
    if (parts_.empty()) return;
    sweep_ = sweep_of(parts_, kernels_, request_, survey_->profile.total_us(), capturer_.out(), finder_);
    sweep_.out = capturer_.out().home();
    const auto saved =
        std::ranges::count_if(kernels_, [](const CapturedKernel& kernel) { return !kernel.saved.empty(); });
    RunOutcome outcome = warpsweep::run(sweep_, steps_.begin("sweeping " + counted(saved, "kernel")), finder_);
    results_ = std::move(outcome.results);
    const double least_saving_us =
        request_.capture.rule.kernel_pattern.empty() ? least_saved_share * survey_->profile.total_us() : 0;
    for (Part& part : parts_) {
      const SavedLaunch& launch = *part.saved;
      SweepEvidence evidence{launch.launch(),
                             launch.freedom,
                             part.kernel->profile,
                             launch.classes,
                             rows_of(launch.name(), results_),
                             least_saving_us,
                             launch.config.has_other_start() ? std::optional(launch.time_us) : std::nullopt};
      part.proposals = propose(evidence);
      if (!part.rivals) continue;
      evidence.rows = rows_of(part.rivals->name, results_);
      add_rivals(part.proposals, evidence, *part.rivals);
      if (std::ranges::count(part.proposals.withdrawn, Withdrawal::Cause::list_differs, &Withdrawal::cause) > 0) {
        dispute_study(results_, part.rivals->name);
        save_results(results_, sweep_.out);
      }
    }
    if (outcome.stopped_by) std::rethrow_exception(outcome.stopped_by);
    check_on_random_data(parts_, sweep_, capturer_.out().work(), finder_);
  }

  void confirm() {
    auto orders = orders_to_confirm(parts_, request_.capture.rule);
    if (!orders || !may_run_again(1)) return;
    orders->binaries = capturer_.known_binaries();
    orders->home = absolute(capturer_.out().home());
    const EndedRun later =
        capturer_.runs().again(*orders, steps_.begin("running it again, to confirm what was faster"));
    const auto has_open_trial = [](const auto& each) { return each.is_in_trial; };
    const bool has_faulted = !later.was_interrupted && (std::ranges::any_of(later.profile.kernels, has_open_trial) ||
                                                        std::ranges::any_of(later.triton, has_open_trial));
    const bool is_sound = !has_faulted && has_ended_well(later);
    std::ranges::set_difference(later.profile.problems, survey_->profile.problems, std::back_inserter(notes_));
    const bool has_crashed = !is_sound && !later.was_interrupted && later.exit_status > 128;
    for (Part& part : parts_) {
      const std::string& id = part.kernel->profile.id;
      const KernelProfile hooked = merge_triton_trials(part.proposals, id, part.saved->classes, later.triton);
      const KernelProfile* tried = part.kernel->triton ? &hooked : later.profile.find(id);
      if (!tried) continue;
      const bool is_suspect = has_faulted ? tried->is_in_trial : has_crashed;
      const RunEnd end = is_sound ? RunEnd::well : RunEnd::early;
      take_trials(part.proposals, *tried, is_suspect ? RunEnd::by_fault : end);
    }
    if (later.was_interrupted) throw Interrupted();
    if (has_faulted || has_crashed) mend_files();
  }

  void mend_files() {
    unconfirmed_ = "a trial ended the program";
    const EndedRun last = capturer_.runs().again(
        {}, steps_.begin("a trial ended the program, so it runs once more, to leave its files whole"));
    has_ended_well(last);
    if (last.was_interrupted) throw Interrupted();
  }

  void check_races() {
    if (std::ranges::none_of(parts_, needs_race_check)) return;
    steps_.begin("checking the best shapes for races");
    check_for_races(parts_, sweep_, capturer_.out().work());
  }

  void tune_constants() {
    if (!workshop_ || kernels_.empty()) return;
    constants::Findings& findings = findings_.emplace();
    if (const auto& doubt = capturer_.runs().doubt(); doubt && !request_.runs) {
      findings.hindrance = "it was not run again";
      return;
    }
    constants::tune_constants(*workshop_, constants_request(request_, kernels_, capturer_.runs()),
                              steps_.begin("building and running it with other values of its constants"), findings);
    if (findings.patch)
      capturer_.out().write(patch_file, patch_text(findings.patch->changes, workshop_->tree().sources()));
  }

  void withdraw_for_races() {
    for (const Part& racy : parts_) {
      if (!shows_a_race(racy.proposals, racy.saved->freedom)) continue;
      for (Part& part : parts_) {
        if (part.kernel != racy.kernel || part.proposals.candidates.empty()) continue;
        part.proposals.candidates.clear();
        part.proposals.tie = Tie::depends_on_timing;
      }
    }
  }

  TuneOutcome finish(const std::exception_ptr& stopped_by) {
    TuneOutcome outcome{tuning_of(*survey_, kernels_, request_.capture.rule), capturer_.out().home(), false,
                        stopped_by};
    Tuning& tuning = outcome.tuning;
    tuning.is_tuned = true;
    tuning.binaries = capturer_.known_binaries();
    tuning.complete = !stopped_by;
    tuning.runs = capturer_.runs().count() + (workshop_ ? workshop_->runs() : 0);
    std::ranges::copy(notes_, std::back_inserter(tuning.notes));
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      std::vector<const Part*> own;
      for (const Part& part : parts_) {
        if (part.kernel == &kernels_[i]) own.push_back(&part);
      }
      if (own.empty()) continue;
      add_findings(tuning.kernels[i], own, results_,
                   {unconfirmed_, request_.capture.rule.launch.has_value(), workshop_.has_value()});
      const SavedLaunch& costliest = *own.front()->saved;
      outcome.has_failed |= own.front()->proposals.replay == Replay::fails && !costliest.config.has_other_start() &&
                            costliest.launch().gap <= capture::Gap::rest_of_pool;
    }
    if (findings_) add_constants(tuning, *findings_);
    if (workshop_) move_to_users_tree(tuning, workshop_->tree());
    outcome.has_failed |=
        std::ranges::none_of(tuning.kernels, [](const auto& kernel) { return kernel.best_work_group.has_value(); });
    try {
      if (!tuning.kernels.empty()) capturer_.out().write(tuning_file, tuning_json(tuning));
    } catch (const OutputError&) {
      outcome.stopped_by = std::current_exception();
    }
    return outcome;
  }

  const TuneRequest& request_;
  Steps& steps_;
  std::int64_t most_runs_;
  Capturer capturer_;
  std::optional<constants::Workshop> workshop_;
  std::optional<constants::Findings> findings_;
  DeviceFinder finder_{{}, request_.sweep.compile.deadlines};
  const EndedRun* survey_ = nullptr;
  std::vector<CapturedKernel> kernels_;
  std::vector<Part> parts_;
  RunRequest sweep_;
  Results results_;
  std::optional<std::string> unconfirmed_;  // Why no run of the program can confirm anything.
  std::vector<std::string> notes_;
};

}  // namespace

TuneOutcome capture_program(const CaptureRequest& request) {
  Capturer capturer(request, false);
  const EndedRun& survey = capturer.survey();
  DeviceFinder finder;
  return {tuning_of(survey, capturer.make_configs(finder), request.rule), capturer.out().home(), false,
          survey.was_interrupted ? std::make_exception_ptr(Interrupted()) : nullptr};
}

TuneOutcome tune(const TuneRequest& request, Steps& steps) { return Tuner(request, steps).run(); }

}  // namespace warpsweep
