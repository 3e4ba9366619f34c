#include "commands/tune/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "commands/tune/constants_text.h"
#include "commands/tune/source_tuning.h"
#include "report/explanation_text.h"
#include "report/page.h"

namespace warpsweep {
namespace {

constexpr std::size_t screen_rows = 10;
constexpr std::ptrdiff_t screen_lines = 32;  // Beside the last few.

std::vector<std::string> cells_of(const KernelSummary& kernel, const Tuning& tuning, double total_us) {
  const bool is_tuned = tuning.is_tuned;
  return {kernel.name,
          fmt::to_string(kernel.launches),
          format_time(kernel.total_us),
          total_us > 0 ? format_percent(kernel.total_us / total_us) : "",
          kernel.work_group.value_or(kernel.classes.empty() ? "" : "the driver's"),
          kernel.groups.value_or(""),
          !is_tuned && kernel.registers ? fmt::to_string(*kernel.registers) : "",
          !is_tuned && kernel.occupancy ? format_percent(*kernel.occupancy) : "",
          kernel.best_work_group.value_or(""),
          kernel.best_groups.value_or(""),
          kernel.speedup ? fmt::format("{:.2f}×", *kernel.speedup) : "",
          kernel.bound.value_or(""),
          is_tuned ? "" : kernel.config.value_or("")};
}

// The costliest, and of a capture all that have a config. The others share a row.
std::vector<KernelSummary> rows_for(const Tuning& tuning, Extent extent) {
  if (extent == Extent::everything || tuning.kernels.size() <= screen_rows + 1) return tuning.kernels;
  const bool has_pattern = !std::ranges::all_of(tuning.kernels, &KernelSummary::is_wanted);
  std::vector<KernelSummary> rows;
  KernelSummary others;
  for (const KernelSummary& kernel : tuning.kernels) {
    if ((rows.size() < screen_rows && (kernel.is_wanted || !has_pattern)) || (!tuning.is_tuned && kernel.config)) {
      rows.push_back(kernel);
    } else {
      others.launches += kernel.launches;
      others.total_us += kernel.total_us;
    }
  }
  others.name = fmt::format("{} more", tuning.kernels.size() - rows.size());
  if (rows.size() < tuning.kernels.size()) rows.push_back(others);
  return rows;
}

void add_table(Page& page, const Tuning& tuning, const std::vector<KernelSummary>& rows) {
  std::set<std::string> devices;
  for (const KernelSummary& kernel : tuning.kernels) {
    if (kernel.device) devices.insert(*kernel.device);
  }
  const std::string share = fmt::format(", with {} of their time swept", format_percent(tuning.swept_share()));
  page.paragraph(fmt::format("The program's kernels on {}{}:", listed({devices.begin(), devices.end()}),
                             tuning.is_tuned ? share : ""));
  std::vector<TextColumn> columns{{"kernel"}, {"launches", true}, {"time", true},      {"share", true},
                                  {"shape"},  {"groups"},         {"registers", true}, {"occupancy", true},
                                  {"best"},   {"its groups"},     {"gain", true},      {"bound"},
                                  {"config"}};
  const double total_us = tuning.total_us();
  for (const KernelSummary& kernel : rows) {
    const std::vector<std::string> cells = cells_of(kernel, tuning, total_us);
    for (std::size_t column = 0; column < cells.size(); ++column) columns[column].cells.push_back(cells[column]);
  }
  page.table(std::move(columns));
}

// The best piece for each costly kernel, by what the whole program would gain.
std::vector<std::string> advice_on(const Tuning& tuning) {
  std::multimap<double, std::string, std::greater<>> pieces;
  // Where many kernels share the time, the costliest still counts.
  const double first_us = tuning.kernels.empty() ? 0 : tuning.kernels.front().total_us;
  const double least_us = std::min(least_costly_share * tuning.total_us(), first_us);
  for (const KernelSummary& kernel : tuning.kernels) {
    if (kernel.advice.empty() || kernel.needs_patch || kernel.total_us < least_us) continue;
    const Advice& best = kernel.advice.front();
    const double saved_us = kernel.total_us / kernel.speedup.value_or(1) * (1 - 1 / best.speedup_expected.value_or(1));
    const std::string after = kernel.edits.empty() ? "" : " after its edit";
    const auto& [file, line, function] = kernel.site;
    const std::string site = !best.line && file && line
                                 ? fmt::format(" at {}:{}", std::filesystem::path(*file).filename().string(), *line)
                                 : "";
    pieces.emplace(saved_us,
                   fmt::format("Advice on {}{}{}: {}.", kernel.name, site, after, advice_in_words(best, "it")));
  }
  std::vector<std::string> lines;
  for (const auto& [saved_us, line] : pieces) lines.push_back(line);
  return lines;
}

// The edits by what they save, the advice, and then the hindrances by their kernels' time. Kernels with the same one
// share a line.
std::vector<std::string> remarks_on(const Tuning& tuning, Extent extent, const std::vector<std::string>& advice = {}) {
  std::multimap<double, std::string, std::greater<>> edits;
  std::vector<std::pair<std::string, std::vector<std::string>>> hindrances;
  for (const KernelSummary& kernel : tuning.kernels) {
    if (kernel.needs_patch && extent == Extent::one_screen) continue;
    for (const Edit& edit : kernel.edits)
      edits.emplace(edit.saved_us, (kernel.needs_patch ? "Without the patch: " : "") + edit.words);
    if (!kernel.hindrance || !kernel.is_wanted) continue;
    const std::string words = kernel.hindrance.value_or("");
    auto same = std::ranges::find(hindrances, words, [](const auto& each) { return each.first; });
    if (same == hindrances.end()) same = hindrances.insert(same, {words, {}});
    same->second.push_back(kernel.name);
  }
  std::vector<std::string> remarks;
  remarks.reserve(edits.size() + advice.size() + hindrances.size());
  for (const auto& [saved_us, edit] : edits) remarks.push_back(edit);
  std::ranges::copy(advice, std::back_inserter(remarks));
  for (auto& [words, names] : hindrances) {
    constexpr std::size_t most_names = 3;
    if (const std::size_t count = names.size(); extent == Extent::one_screen && count > most_names) {
      names.resize(most_names);
      names.back() = fmt::format("{} more", count - most_names + 1);
    }
    remarks.push_back(fmt::format("{}{} {}.", names.size() > 1 ? "Each of " : "", listed(names), words));
  }
  return remarks;
}

}  // namespace

std::string summary_text(const Tuning& tuning, Extent extent, bool is_markdown) {
  Page page(is_markdown, false);
  add_table(page, tuning, rows_for(tuning, extent));
  if (tuning.constants) page.paragraph(constants_remark(*tuning.constants));
  if (tuning.constants && extent == Extent::everything) add_attempts(page, *tuning.constants);
  const auto has_own_edit = [](const KernelSummary& kernel) { return !kernel.edits.empty() && !kernel.needs_patch; };
  const bool has_edits = std::ranges::any_of(tuning.kernels, has_own_edit);
  if (has_edits && tuning.constants && tuning.constants->patch)
    page.paragraph(
        "The edits below are for the program without that patch. Take one or the other, and then tune again.");
  const std::vector<std::string> remarks = remarks_on(tuning, extent, advice_on(tuning));
  for (std::size_t i = 0; i < remarks.size(); ++i) {
    if (extent == Extent::one_screen && tuning.is_tuned && std::ranges::count(page.text(), '\n') >= screen_lines) {
      page.paragraph(fmt::format("'warpsweep report' shows {} more.", remarks.size() - i));
      break;
    }
    page.paragraph(remarks[i]);
  }
  if (has_edits && tuning.tuned_total_us() < tuning.total_us()) {
    page.paragraph(fmt::format("With these edits, the program's kernel time would fall from {} to {}.",
                               format_time(tuning.total_us()), format_time(tuning.tuned_total_us())));
  }
  return page.text();
}

std::string kernel_text(const Tuning& tuning, const KernelSummary& kernel) {
  Page page(false, false);
  add_table(page, tuning, {kernel});
  if (tuning.constants && kernel.needs_patch) page.paragraph(constants_remark(*tuning.constants));
  for (const std::string& remark : remarks_on({.kernels = {kernel}}, Extent::everything)) page.paragraph(remark);
  if (kernel.caution && kernel.confirmed != false) page.paragraph(fmt::format("{}: {}.", kernel.name, *kernel.caution));
  return page.text() + '\n';
}

}  // namespace warpsweep
