#include "commands/run/device_run.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/clock.h"
#include "base/text.h"
#include "commands/run/winner_check.h"
#include "explain/explainer.h"
#include "sweep/contest.h"

namespace warpsweep {
namespace {

std::string key_of(const ProblemSpace& space, const Session& session) {
  return contest_key(session.device.id, space.study->name, space.problem());
}

// Keeps the compilers some variants ahead of the device, across problems and studies.
class Lookahead {
 public:
  Lookahead(Session& session, const std::vector<const ProblemSpace*>& spaces, ResultFolder& folder)
      : session_(session) {
    for (const ProblemSpace* space : spaces) {
      std::set<std::int64_t> done;
      for (const Row& row : folder.rows_of(key_of(*space, session))) done.insert(row.variant);
      // A guided search chooses as it goes. Its first variant stands for its reference.
      const std::size_t known = session.options.strategy == Strategy::guided ? 1 : space->planned;
      for (const std::int64_t variant : std::span(space->chosen).first(known)) {
        if (!done.contains(variant)) waiting_.emplace_back(space, variant);
      }
    }
    for (std::size_t i = 0; i < (session.options.time_budget_s ? cohort_size : 4 * cohort_size); ++i) step();
  }

  void step() {
    if (waiting_.empty()) return;
    const auto [space, variant] = waiting_.front();
    waiting_.pop_front();
    const auto reference =
        std::exchange(current_, space) != space ? space->resolve_reference(session_.device) : std::nullopt;
    if (reference) prefetch_job(*reference, session_.device, session_.compiler);
    prefetch_job(space->resolve(variant, session_.device), session_.device, session_.compiler);
  }

  // What a time budget cut off need not be compiled.
  void leave(const ProblemSpace* space) {
    while (!waiting_.empty() && waiting_.front().first == space) waiting_.pop_front();
  }

 private:
  Session& session_;
  std::deque<std::pair<const ProblemSpace*, std::int64_t>> waiting_;
  const ProblemSpace* current_ = nullptr;
};

std::string as_file_name(std::string text) {
  constexpr std::size_t longest = 60;
  std::ranges::replace_if(text, [](char c) { return !is_identifier_char(c) && c != '-' && c != '='; }, '_');
  return text.substr(0, longest);
}

std::string last_lines(const std::string& text) {
  constexpr std::ptrdiff_t most = 8;
  const std::vector<std::string> lines = split(text, '\n');
  return std::ssize(lines) <= most ? text : fmt::format("…\n{}", fmt::join(lines.end() - most, lines.end(), "\n"));
}

// A wrong output is saved too, since that is the one people want to look at.
void save_outputs(const std::filesystem::path& root, std::size_t problem_number, const ProblemSpace& space,
                  std::vector<Row>& rows, Session& session) {
  for (Row& row : rows) {
    if (row.status != Status::ok && row.status != Status::wrong_result) continue;
    const std::string name =
        fmt::format("{}-{}-{}-{}", as_file_name(row.device), as_file_name(row.study), problem_number, row.variant);
    std::error_code ignored;
    create_directories(root / name, ignored);
    try {
      const Job job = session.job_for(space.resolve(row.variant, session.device));
      session.bench.save(job, root / name);
      row.outputs = (root.filename() / name).string();
    } catch (const RowFailure& failure) {
      row.add_note(fmt::format("its outputs were not saved: {}", failure.what()));
    }
  }
}

}  // namespace

void run_spaces(Session& session, const std::vector<ProblemSpace>& spaces, const RunRequest& request,
                ResultFolder& folder, Progress& progress) {
  std::vector<const ProblemSpace*> unfinished;
  for (const ProblemSpace& space : spaces) {
    if (folder.is_finished(key_of(space, session))) {
      progress.expect(-static_cast<double>(space.planned));
    } else {
      unfinished.push_back(&space);
    }
  }
  // First, since its compiles are the longest.
  Explainer explainer(session, progress, session.options.saves_evidence ? folder.path() / "evidence.jsonl" : "");
  Lookahead lookahead(session, unfinished, folder);
  WinnerCheck winner_check(session, request);
  if (session.kernels) {
    const TimeSpent spent(session.wall_s["start"]);
    session.kernels->start();
  }
  const double deadline_s = monotonic_s() + session.options.time_budget_s.value_or(INFINITY);
  constexpr std::size_t prepared_ahead = 8;
  for (std::size_t begun = 0, prepared = 0; begun < unfinished.size(); ++begun) {
    const ProblemSpace* space = unfinished[begun];
    for (; prepared < std::min(begun + prepared_ahead, unfinished.size()); ++prepared)
      explainer.prepare(*unfinished[prepared]);
    const auto spaces_left = static_cast<double>(unfinished.size() - begun);
    const double space_deadline_s = monotonic_s() + (deadline_s - monotonic_s()) / spaces_left;
    const std::string key = key_of(*space, session);
    const std::string activity = trimmed(space->study->name + " " + describe(space->problem()));
    const ContestHooks hooks{[&](const std::vector<const Row*>& rows) { folder.record(rows); },
                             [&](double variants) { progress.advance(variants, activity); },
                             [&] { lookahead.step(); },
                             [&] { return monotonic_s() < space_deadline_s; },
                             [&](double variants) { progress.expect(variants); },
                             [&](std::vector<Row*> rows) { explainer.anticipate(*space, std::move(rows)); }};
    std::vector<Row> rows = Contest(session, *space, hooks, folder.rows_of(key)).run();
    lookahead.leave(space);
    if (const std::string printed = session.kernels ? trimmed(session.kernels->take_output()) : ""; !printed.empty()) {
      progress.warn(fmt::format("{}: a kernel or its driver printed this, and printing takes time:\n{}", activity,
                                last_lines(printed)));
    }
    std::vector<const Row*> finished;
    finished.reserve(rows.size());
    for (const Row& row : rows) finished.push_back(&row);
    folder.record(finished);
    winner_check.vet(*space, rows);
    if (session.options.saves_outputs)
      save_outputs(folder.path() / "outputs", space - spaces.data(), *space, rows, session);
    explainer.explain(*space, rows);
    folder.record(finished);
    folder.finish(key);
    if (space != unfinished.back()) session.bench.forget_data();
  }
}

}  // namespace warpsweep
