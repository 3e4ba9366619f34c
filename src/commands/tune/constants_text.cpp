#include "commands/tune/constants_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/enum_names.h"
#include "base/units.h"

namespace warpsweep {
namespace {

using constants::Attempt;
using constants::Change;

std::string words_for(const constants::Patch& patch) {
  std::vector<std::string> parts;
  for (auto change = patch.changes.begin(); change != patch.changes.end();) {
    const Change& first = *change;
    std::vector<std::string> places;
    for (; change != patch.changes.end() && change->name == first.name && change->from == first.from; ++change)
      places.push_back(fmt::format("{}:{}", change->file, change->line));
    parts.push_back(fmt::format("{} from {} to {} ({})", first.name, first.from, first.to, fmt::join(places, ", ")));
  }
  return fmt::format(
      "{} changes {}. The program's kernel time fell from {} to {} ({:.2f}×). On this input, its results were the same "
      "{} in {} runs.",
      patch_file, listed(parts), format_time(patch.before_us), format_time(patch.after_us),
      patch.before_us / patch.after_us, patch.is_exact ? "to the last bit" : "but for rounding", patch.runs);
}

std::string values_of(const Attempt& attempt) {
  std::vector<std::string> values;
  for (const Change& change : attempt.changes) values.push_back(fmt::format("{}={}", change.name, change.to));
  values.erase(std::ranges::unique(values).begin(), values.end());
  return fmt::to_string(fmt::join(values, " "));
}

// Of a build's output, the line with its first error.
std::string gist_of(const std::string& message) {
  const std::vector<std::string> lines = split(message, '\n');
  const auto error =
      std::ranges::find_if(lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
  return error == lines.end() ? first_line(message) : trimmed(*error);
}

}  // namespace

std::string constants_remark(const constants::Findings& findings) {
  if (findings.patch) return words_for(*findings.patch);
  if (findings.hindrance)
    return fmt::format("The program's constants were not tuned: {}.", trimmed(*findings.hindrance));
  std::set<std::string> names;
  for (const Attempt& attempt : findings.attempts) {
    for (const Change& change : attempt.changes) names.insert(change.name);
  }
  if (names.empty()) return "No other value of a constant was tried.";
  return fmt::format("No other value of {} was found both right and faster, in {}. 'warpsweep report' lists them.",
                     listed({names.begin(), names.end()}, "or"), counted(std::ssize(findings.attempts), "build"));
}

void add_attempts(Page& page, const constants::Findings& findings) {
  if (findings.attempts.empty()) return;
  std::vector<TextColumn> columns{{"constants"}, {"kernel time", true}, {"status"}, {"why"}};
  for (const Attempt& attempt : findings.attempts) {
    const std::array cells{values_of(attempt), attempt.total_us ? format_time(*attempt.total_us) : "",
                           name_of(attempt.status), gist_of(attempt.message.value_or(""))};
    for (std::size_t column = 0; column < cells.size(); ++column) columns[column].cells.push_back(cells.at(column));
  }
  page.table(std::move(columns));
}

}  // namespace warpsweep
