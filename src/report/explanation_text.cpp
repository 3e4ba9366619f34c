#include "report/explanation_text.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/enum_names.h"
#include "base/text.h"
#include "base/units.h"
#include "report/page.h"

namespace warpsweep {
namespace {

std::string resources_in_words(const Row& row) {
  std::vector<std::string> facts;
  if (row.registers) facts.push_back(counted(*row.registers, "register"));
  if (row.shared_bytes > 0)
    facts.push_back(format_bytes(static_cast<double>(row.shared_bytes.value_or(0))) + " of shared memory");
  if (row.spill_bytes > 0) facts.push_back(fmt::format("{} bytes of spills", row.spill_bytes.value_or(0)));
  if (row.occupancy) facts.push_back(format_percent(*row.occupancy) + " occupancy");
  return facts.empty() ? "" : fmt::format(", with {}", listed(facts));
}

const char* basis_in_words(const std::string& evidence) {
  if (evidence == "machine_code") return "Its work was counted on the card, and weighed by its machine code.";
  if (evidence == "counters") return "The hardware's counters gave its DRAM traffic and what its warps wait for.";
  if (evidence == "traced") return "Its machine code was traced on the card.";
  if (evidence == "ptx") return "Its work was counted on the card, and weighed by its PTX.";
  return "Its work was not counted, so these limits rest on the grid and on the config's bytes and flops.";
}

void add_limits(Page& page, const Row& row) {
  std::vector<TextColumn> columns{{"limit"}, {"alone", true}, {"share", true}, {"evidence"}};
  for (const Limit& limit : row.limits) {
    columns[0].cells.push_back(limit.name);
    columns[1].cells.push_back(format_time(limit.floor_us));
    const double share = limit.floor_us / row.median_us.value_or(1);
    columns[2].cells.push_back(share >= 0.985 ? "> 98%" : format_percent(share));
    columns[3].cells.push_back(limit.name == row.bound ? "see above" : limit.evidence);
  }
  page.table(columns);
}

}  // namespace

std::string advice_in_words(const Advice& advice, const std::string& subject) {
  constexpr double telling_bound = 2;  // A higher one says too little of the real gain.
  const std::string place =
      advice.line ? fmt::format("{}:{}", std::filesystem::path(advice.file).filename().string(), *advice.line)
                  : subject;
  std::string gain;
  if (advice.speedup_at_most.value_or(telling_bound) < telling_bound)
    gain = fmt::format("; at most {:.1f}×", advice.speedup_at_most.value_or(1));
  if (advice.speedup_expected) gain = fmt::format("; that would gain about {:.1f}×", *advice.speedup_expected);
  return trimmed(fmt::format("{} {}{}", place, advice.text, gain));
}

std::string explanation_text(const Results& results, std::size_t row_index, bool has_color) {
  const Row& row = results.rows.at(row_index);
  Page page(false, has_color);
  const std::string variant =
      trimmed(fmt::format("{} {} {}", row.work_group.text(), row.memory, describe(row.parameters)));
  page.heading(2, trimmed(row.study + " " + describe(row.problem)),
               fmt::format("Row {}: {}, on {}", row_index, variant, row.device_name));
  if (!row.is_timed()) {
    page.paragraph(fmt::format("It was not timed. Its status is {}. {}", name_of(row.status), row.message));
    return page.text();
  }
  std::string reason = row.bound.empty() ? "No bound was sought; run it again without --no-explain."
                                         : "No known limit accounts for that.";
  if (!row.explanation.empty()) reason = fmt::format("It {}.", row.explanation);
  page.paragraph(
      fmt::format("It takes {}{}. {}", format_time(row.median_us.value_or(0)), resources_in_words(row), reason));
  if (!row.limits.empty()) add_limits(page, row);
  if (!row.evidence.empty()) page.paragraph(basis_in_words(row.evidence));
  for (const Advice& advice : row.advice) page.paragraph("advice: " + advice_in_words(advice));
  for (const std::string& note : row.notes) page.paragraph("note: " + note);
  return page.text();
}

}  // namespace warpsweep
