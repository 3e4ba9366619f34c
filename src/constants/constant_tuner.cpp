#include "constants/constant_tuner.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <future>
#include <limits>
#include <thread>

#include "analysis/ties.h"
#include "base/clock.h"
#include "constants/climb.h"
#include "constants/race.h"
#include "constants/same_work.h"

namespace warpsweep::constants {
namespace {

constexpr double no_limit_s = std::numeric_limits<double>::infinity();

std::string words_for(const Objection& objection) {
  switch (objection.cause) {
    case Objection::Cause::no_effect:
      return "no kernel's code or size of a launch changed; it may be only an argument, or the build may keep an old "
             "value";
    case Objection::Cause::lowers_a_limit:
      return "it lowers a number that sets no launch's size, which other inputs may need";
    case Objection::Cause::shrinks_an_array:
      return "it shrinks both a launch and an array, which other inputs may need";
    case Objection::Cause::leaves_grid_behind:
      return "a kernel's indexes follow it, but no launch does";
    case Objection::Cause::fewer_launches:
      return fmt::format("it launches {} less often", objection.kernel);
    case Objection::Cause::fewer_threads:
      break;
  }
  return fmt::format("it gives {} fewer threads, and no loop was found that makes up for them", objection.kernel);
}

class ConstantTuner {
 public:
  ConstantTuner(Workshop& workshop, const TunerRequest& request, Progress& progress, Findings& findings)
      : workshop_(workshop), request_(request), progress_(progress), findings_(findings) {}

  void run() {
    findings_.hindrance = prepare();
    if (findings_.hindrance) return;
    Values own;
    for (const Lever& lever : levers_) own.push_back(lever.constant.value);
    passed_[own] = own_;
    const Values best =
        climb(own, own_.total_us, request_.most_builds, std::bind_front(&ConstantTuner::try_steps, this));
    if (best != own) race(without_needless(changes_to(best), passed_.at(best)));
    // The last to write any files outside the copies must be the unchanged program.
    try {
      run_once(workshop_.tree().first(), no_limit_s);
    } catch (const RowFailure& failure) {
      progress_.warn(fmt::format(
          "the last run failed, so files that the program writes may be those of another build: {}", failure.what()));
    }
  }

 private:
  // Looks at a build's first run, before its answers are compared. It may throw a RowFailure.
  using Inspection = std::function<void(std::size_t, const Outcome&)>;

  std::optional<std::string> prepare() {
    workshop_.tree().note_runs();
    const TreeCopy& first = workshop_.tree().first();
    try {
      own_ = run_once(first, no_limit_s);
      std::set<std::string> costly = request_.costly_kernels;
      std::erase_if(costly, [&](const std::string& name) { return !own_.kernels.contains(name); });
      levers_ = find_levers(workshop_.tree().sources(), own_.kernels, costly);
      if (levers_.empty()) return "no named number was found that goes into a costly kernel's launch";
      // A seed from the clock must show.
      std::this_thread::sleep_until(std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()) +
                                    std::chrono::milliseconds(20));
      const Outcome second = run_once(first, no_limit_s);
      reference_.emplace(own_.answers, second.answers, workshop_.store(), request_.outputs, request_.rtol);
      own_.total_us = std::min(own_.total_us, second.total_us);
    } catch (const RowFailure& failure) {
      return failure.what();
    }
    workshop_.keep_data_so_far();
    if (reference().doubt()) return reference().doubt().text;
    best_us_ = own_.total_us;
    return std::nullopt;
  }

  const Reference& reference() const { return reference_.value(); }  // NOLINT(bugprone-unchecked-optional-access)

  Outcome run_once(const TreeCopy& copy, double timeout_s) {
    return workshop_.run(copy, request_.program, request_.input(), request_.max_bytes, timeout_s);
  }

  // A build that is far slower is of no use, and may never end.
  Outcome run_in_time(const TreeCopy& copy) {
    return run_once(copy, request_.run_timeout_s.value_or(std::ceil(5 + 4 * own_.wall_s)));
  }

  // Gives whether they are the same to the last bit.
  bool require_same_answers(const Outcome& outcome, const Changes& changes) const {
    const Likeness likeness = reference().compare(outcome.answers, changes);
    workshop_.drop_later_data();
    if (likeness.judgement.ruling == Ruling::right) return likeness.is_exact;
    throw RowFailure(likeness.judgement.ruling == Ruling::wrong ? Status::wrong_result : Status::skipped,
                     likeness.text);
  }

  std::unique_ptr<TreeCopy> build(const Changes& changes) const {
    const double in_turn_s = 2 * workshop_.first_build_s() * static_cast<double>(request_.jobs);
    return workshop_.build(changes, std::max(request_.least_build_timeout_s, std::ceil(in_turn_s)));
  }

  // A short program runs again if it may be the best, since one time is noisy.
  Outcome measure(const TreeCopy& copy, const Changes& changes, const std::function<void(const Outcome&)>& inspect) {
    constexpr double short_run_s = 1.5;
    constexpr double near_the_best = 1.25;
    Outcome outcome = run_in_time(copy);
    require_same_answers(outcome, changes);
    inspect(outcome);
    for (int again = 0; again < 2 && own_.wall_s < short_run_s && outcome.total_us < near_the_best * best_us_;
         ++again) {
      const Outcome other = run_in_time(copy);
      require_same_answers(other, changes);
      outcome.total_us = std::min(outcome.total_us, other.total_us);
    }
    outcome.answers = {};
    best_us_ = std::min(best_us_, outcome.total_us);
    return outcome;
  }

  // Builds side by side, and then runs one at a time, so that no build slows a run.
  std::vector<std::optional<Outcome>> attempt(const std::vector<Changes>& all, const Inspection& inspect,
                                              double deadline_s) {
    std::vector<std::optional<Outcome>> outcomes(all.size());
    progress_.expect(static_cast<double>(all.size()));
    for (std::size_t start = 0; start < all.size() && monotonic_s() < deadline_s; start += request_.jobs) {
      std::vector<std::future<std::unique_ptr<TreeCopy>>> builds;
      for (std::size_t i = start; i < std::min(start + request_.jobs, all.size()); ++i)
        builds.push_back(std::async(std::launch::async, [&, i] { return build(all[i]); }));
      for (const auto& each : builds) each.wait();
      for (std::size_t i = start; auto& built : builds) {
        Attempt row{all[i]};
        try {
          const Outcome outcome = measure(*built.get(), all[i], std::bind_front(inspect, i));
          row.total_us = outcome.total_us;
          outcomes[i] = outcome;
        } catch (const RowFailure& failure) {
          std::tie(row.status, row.message) = std::pair(failure.status, failure.what());
        }
        findings_.attempts.push_back(std::move(row));
        progress_.advance(1, all[i++].front().name);
      }
    }
    return outcomes;
  }

  Changes changes_to(const Values& values) const {
    Changes changes;
    for (std::size_t i = 0; i < levers_.size(); ++i) {
      if (values[i] == levers_[i].constant.value) continue;
      std::ranges::move(changes_for(levers_[i].constant, values[i], workshop_.tree().sources()),
                        std::back_inserter(changes));
    }
    return changes;
  }

  std::vector<std::optional<double>> try_steps(const Values& from, const std::vector<Values>& steps) {
    std::vector<Changes> all;
    std::ranges::transform(steps, std::back_inserter(all), std::bind_front(&ConstantTuner::changes_to, this));
    const auto require_same_work = [&](std::size_t step, const Outcome& outcome) {
      const std::vector<Move> moves = moves_between(from, steps[step]);
      const auto objection = objection_to(moves, passed_.at(from).kernels, outcome.kernels, request_.striding_kernels);
      if (objection) note_alone(moves, Alone::objected);
      if (objection) throw RowFailure(Status::skipped, words_for(*objection));
    };
    std::vector<std::optional<double>> times;
    for (const auto& outcome : attempt(all, require_same_work, deadline_s_)) {
      const Values& step = steps[times.size()];
      if (outcome) passed_[step] = *outcome;
      note_alone(moves_between(from, step), outcome ? Alone::passed : Alone::failed);
      times.push_back(outcome ? std::optional(outcome->total_us) : std::nullopt);
    }
    return times;
  }

  std::vector<Move> moves_between(const Values& from, const Values& to) {
    std::vector<Move> moves;
    for (std::size_t i = 0; i < levers_.size(); ++i) {
      const Lever* lever = &levers_[i];
      const bool lowers = to[i] < std::min(from[i], lever->constant.value);
      const auto known = alone_.find({lever, lowers});
      if (to[i] != from[i]) moves.push_back({lever, lowers, known == alone_.end() ? Alone::passed : known->second});
    }
    return moves;
  }

  // The nearest move comes first, and tells most. But an objection stays.
  void note_alone(const std::vector<Move>& moves, Alone result) {
    if (moves.size() != 1) return;
    Alone& known = alone_.try_emplace({moves.front().lever, moves.front().lowers}, result).first->second;
    if (result == Alone::objected) known = result;
  }

  // A name may stand in places that the program does not use, and noise may have let in a change without effect.
  Changes without_needless(Changes changes, const Outcome& best) {
    const auto require_same_sizes = [&](std::size_t /*number*/, const Outcome& outcome) {
      if (!have_same_sizes(outcome.kernels, best.kernels))
        throw RowFailure(Status::skipped, "it lacks a part of the best change");
    };
    for (std::size_t i = changes.size(); changes.size() > 1 && i-- > 0;) {
      Changes fewer = changes;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      const auto outcome = attempt({fewer}, require_same_sizes, no_limit_s).front();
      findings_.attempts.pop_back();  // It tried no new value.
      // Another place of the same name may well be another variable, and must not stay by a chance of timing.
      const double clearly = std::ranges::count(fewer, changes[i].name, &Change::name) > 0 ? 1.15 : least_gain;
      if (outcome && (have_same_code(outcome->kernels, best.kernels) || outcome->total_us < clearly * best.total_us))
        changes = fewer;
    }
    return changes;
  }

  void race(const Changes& changes) {
    constexpr double long_run_s = 5;
    Race race;
    try {
      const auto copy = build(changes);
      while (race.before.size() < (own_.wall_s < long_run_s ? 5 : 3)) {
        race.before.push_back(run_in_time(workshop_.tree().first()));
        workshop_.drop_later_data();
        race.is_exact &= require_same_answers(race.after.emplace_back(run_in_time(*copy)), changes);
        race.before.back().answers.handovers = race.after.back().answers.handovers = {};
      }
      if (const auto text = changed_text(race, reference(), changes)) throw RowFailure(Status::wrong_result, *text);
      findings_.patch = patch_from(race, changes);
      if (!findings_.patch)
        throw RowFailure(Status::skipped, "it was not surely faster when it took turns with the unchanged program");
    } catch (const RowFailure& failure) {
      findings_.attempts.push_back({changes, failure.status, failure.what()});
    }
  }

  Workshop& workshop_;
  const TunerRequest& request_;
  Progress& progress_;
  Findings& findings_;
  double deadline_s_ = monotonic_s() + request_.time_budget_s.value_or(no_limit_s);
  Outcome own_;
  std::optional<Reference> reference_;
  std::vector<Lever> levers_;
  std::map<Values, Outcome> passed_;
  std::map<std::pair<const Lever*, bool>, Alone> alone_;  // By whether it lowers.
  double best_us_ = 0;
};

}  // namespace

void tune_constants(Workshop& workshop, const TunerRequest& request, Progress& progress, Findings& findings) {
  ConstantTuner(workshop, request, progress, findings).run();
}

}  // namespace warpsweep::constants
