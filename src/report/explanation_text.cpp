#include "report/explanation_text.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/enum_names.h"
#include "base/text.h"
#include "base/units.h"
#include "report/page.h"

namespace warpsweep {
namespace {

std::string resources_in_words(const Resources& used) {
  std::vector<std::string> facts;
  if (used.registers) facts.push_back(counted(*used.registers, "register"));
  if (used.shared_bytes && *used.shared_bytes > 0)
    facts.push_back(format_bytes(static_cast<double>(*used.shared_bytes)) + " of shared memory");
  if (used.spill_bytes && *used.spill_bytes > 0) facts.push_back(fmt::format("{} bytes of spills", *used.spill_bytes));
  if (used.occupancy) facts.push_back(format_percent(*used.occupancy) + " occupancy");
  return facts.empty() ? "" : fmt::format(", with {}", listed(facts));
}

const char* basis_in_words(Basis basis) {
  if (basis == Basis::machine_code) return "Its work was counted on the card, and weighed by its machine code.";
  if (basis == Basis::counters) return "The hardware's counters gave its DRAM traffic and what its warps wait for.";
  if (basis == Basis::traced) return "Its machine code was traced on the card.";
  if (basis == Basis::ptx) return "Its work was counted on the card, and weighed by its PTX.";
  return "Its work was not counted, so these limits rest on the grid and on the config's bytes and flops.";
}

void add_limits(Page& page, const Reason& reason, double time_us) {
  std::vector<TextColumn> columns{{"limit"}, {"alone", true}, {"share", true}, {"evidence"}};
  for (const Limit& limit : reason.limits) {
    columns[0].cells.push_back(limit.name);
    columns[1].cells.push_back(format_time(limit.floor_us));
    const double share = limit.floor_us / time_us;
    columns[2].cells.push_back(share >= 0.985 ? "> 98%" : format_percent(share));
    columns[3].cells.push_back(limit.name == reason.bound ? "see above" : limit.evidence);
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
  std::string why =
      row.reason ? "No known limit accounts for that." : "No bound was sought; run it again without --no-explain.";
  if (!row.explanation().empty()) why = fmt::format("It {}.", row.explanation());
  page.paragraph(
      fmt::format("It takes {}{}. {}", format_time(row.median_us()), resources_in_words(row.resources), why));
  if (const auto& reason = row.reason) {
    if (!reason->limits.empty()) add_limits(page, *reason, row.median_us());
    if (reason->basis) page.paragraph(basis_in_words(*reason->basis));
    for (const Advice& advice : reason->advice) page.paragraph("advice: " + advice_in_words(advice));
  }
  for (const std::string& note : row.notes) page.paragraph("note: " + note);
  return page.text();
}

}  // namespace warpsweep
