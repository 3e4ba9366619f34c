#include "report/results_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/enum_names.h"
#include "base/units.h"
#include "report/explanation_text.h"
#include "report/page.h"
#include "report/row_table.h"
#include "report/side_by_side.h"
#include "results/reason.h"

namespace warpsweep {
namespace {

using Rows = std::vector<const Row*>;

struct ContestView {
  const Verdict* verdict = nullptr;
  Rows rows;
};

Rows ranked(const Rows& rows) {
  Rows timed;
  std::ranges::copy_if(rows, std::back_inserter(timed), &Row::is_timed);
  std::ranges::stable_sort(timed, {}, [](const Row* row) { return row->cost().value_or(INFINITY); });
  return timed;
}

void add_memory_ratios(Page& page, const Rows& rows) {
  const Rows leaders = best_of_each_memory(rows);
  const auto global = std::ranges::find(leaders, "global", &Row::memory);
  if (global == leaders.end() || leaders.size() < 2 || (*global)->objective != Objective::time) return;
  std::vector<std::string> ratios;
  for (const Row* row : leaders) {
    const double ratio = (*global)->median_us() / row->median_us();
    if (row != *global)
      ratios.push_back(
          fmt::format("{} {}×", row->memory, ratio < 0.1 ? format_figure(ratio) : fmt::format("{:.2f}", ratio)));
  }
  page.paragraph(fmt::format("Speed against global memory, best of each: {}.", fmt::join(ratios, ", ")));
}

std::string why_unverified(const Row& row) {
  return !row.timed().timing ? "the recording does not say what the output was checked against"
                             : "there is no reference, and too few other variants surely give the same output";
}

// Rows with the same thing to say share one entry.
std::map<std::pair<std::string, std::string>, std::vector<std::string>> names_by_remark(const Rows& rows) {
  const RowLabels label(rows);
  const bool problems_vary = rows.front()->problem != rows.back()->problem;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> remarks;
  for (const Row* row : rows) {
    const auto add = [&](const std::string& kind, const std::string& message) {
      remarks[{kind, message}].push_back(problems_vary ? describe(row->problem) + " " + label(*row) : label(*row));
    };
    if (row->status != Status::ok) add(name_of(row->status), row->message);
    if (row->is_timed() && row->check.verified == Verified::none && !row->check.doubt)
      add("note", why_unverified(*row));
    for (const std::string& note : row->notes) add("note", note);
  }
  return remarks;
}

void add_remarks(Page& page, const Rows& rows, std::size_t most_entries) {
  std::map<std::string, std::size_t> entries;
  for (const auto& [remark, names] : names_by_remark(rows)) {
    const auto& [kind, message] = remark;
    if (++entries[kind] > most_entries) continue;
    std::string who = names.size() > 4 ? fmt::format("{} and {} more", names.front(), names.size() - 1) : listed(names);
    if (names.size() == rows.size() && rows.size() > 1) who = "every row";
    const bool is_long = message.find('\n') != std::string::npos;
    page.paragraph(fmt::format("{} ({}): {}", kind, who, is_long ? "" : message));
    if (is_long) page.verbatim(message);
  }
  for (const auto& [kind, count] : entries) {
    if (count > most_entries)
      page.paragraph(fmt::format("{}: {} more kinds, in the results' files", kind, count - most_entries));
  }
}

void add_contest(Page& page, const ContestView& contest, const std::string& description, std::size_t top) {
  const Row& first = *contest.rows.front();
  page.heading(2, trimmed(first.study + " " + describe(first.problem)), description);
  Rows shown = ranked(contest.rows);
  const std::int64_t timed = std::ssize(shown);
  std::size_t place = 0;
  std::erase_if(shown, [&](const Row* row) { return ++place > top && !row->is_baseline; });
  if (!shown.empty()) page.table(row_columns(shown, true));
  if (timed > std::ssize(shown))
    page.paragraph(fmt::format(
        "… and {}", counted(timed - std::ssize(shown),
                            shown.empty() || shown.front()->objective == Objective::time ? "slower row" : "more row")));
  add_remarks(page, contest.rows, top);
  add_memory_ratios(page, contest.rows);
  if (contest.verdict) page.paragraph(contest.verdict->reason);
  // Without a line, it only repeats the reason.
  const Rows leaders = best_of_each_memory(contest.rows);
  if (leaders.empty()) return;
  if (const auto& reason = leaders.front()->reason; reason && !reason->advice.empty() && reason->advice.front().line)
    page.paragraph("advice: " + advice_in_words(reason->advice.front()));
}

// A study that sweeps its problem gets one line for each, with that problem's winner.
void add_winners(Page& page, const std::vector<ContestView>& contests, const std::string& description,
                 std::size_t top) {
  page.heading(2, contests.front().rows.front()->study, description);
  Rows winners;
  Rows all;
  for (const ContestView& contest : contests) {
    if (const Rows leaders = best_of_each_memory(contest.rows); !leaders.empty()) winners.push_back(leaders.front());
    all.insert(all.end(), contest.rows.begin(), contest.rows.end());
  }
  if (!winners.empty()) page.table(row_columns(winners, false));
  if (all.size() > contests.size() && !winners.empty()) page.paragraph("Each line is the winner of its problem.");
  add_remarks(page, all, top);
}

std::vector<std::vector<ContestView>> contests_by_study(const Results& results, const std::string& device) {
  std::map<std::string, const Verdict*> verdicts;
  for (const Verdict& verdict : results.verdicts)
    verdicts[contest_key(verdict.device, verdict.study, verdict.problem)] = &verdict;
  std::vector<std::vector<ContestView>> studies;
  for (const auto& indexes : results.contests()) {
    const Row& first = results.rows[indexes.front()];
    if (first.device != device) continue;
    if (studies.empty() || studies.back().front().rows.front()->study != first.study) studies.emplace_back();
    ContestView& contest =
        studies.back().emplace_back(ContestView{verdicts[contest_key(first.device, first.study, first.problem)]});
    for (const std::size_t i : indexes) contest.rows.push_back(&results.rows[i]);
  }
  return studies;
}

void add_study(Page& page, const std::vector<ContestView>& contests, const Results& results, std::size_t top) {
  const auto study = std::ranges::find(results.studies, contests.front().rows.front()->study, &StudyRecord::name);
  const std::string description = study == results.studies.end() ? "" : study->description;
  const bool has_no_rivals =
      std::ranges::all_of(contests, [](const ContestView& contest) { return contest.rows.size() == 1; });
  if (contests.size() > (has_no_rivals ? 1 : 8)) return add_winners(page, contests, description, top);
  for (const ContestView& contest : contests)
    add_contest(page, contest, &contest == contests.data() ? description : "", top);
}

}  // namespace

std::string results_text(const Results& results, const TextStyle& style) {
  Page page(style.is_markdown, style.has_color);
  for (const DeviceInfo& device : results.devices) {
    const auto studies = contests_by_study(results, device.id);
    if (studies.empty()) continue;
    page.heading(1, fmt::format("{} ({})", device.name, device.id));
    if (results.replayed) page.paragraph(fmt::format("Replayed from {}; nothing was measured.", *results.replayed));
    if (!device.is_gpu && std::ranges::any_of(results.rows, &Row::is_timed))
      page.paragraph("These are CPU timings. They say nothing of which size is fastest on a GPU.");
    for (const auto& contests : studies) add_study(page, contests, results, style.top);
  }
  add_side_by_side(page, results);
  if (results.rows.empty())
    page.paragraph(results.complete ? "There are no rows: the constraints, the shard or the filters leave no variant."
                                    : "Nothing was measured yet.");
  if (!results.complete) page.heading(1, "The run is not complete;", "'run --resume' goes on with it.");
  return page.text();
}

}  // namespace warpsweep
