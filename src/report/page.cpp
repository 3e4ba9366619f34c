#include "report/page.h"

#include <fmt/format.h>

#include "base/text.h"

namespace warpsweep {
namespace {

// At the start of a line, blanks would begin code, and "-", "+", "1." or "1)" a list or a rule.
std::string markdown_paragraph(const std::string& words) {
  std::string line = trimmed(markdown_escaped(words));
  const std::size_t mark = line.find_first_not_of("0123456789");
  if (mark == std::string::npos) return line;
  const std::string number_end = (line + ' ').substr(mark, 2);
  if (mark == 0 ? line.front() == '-' || line.front() == '+' : number_end == ". " || number_end == ") ")
    line.insert(mark, "\\");
  return line;
}

}  // namespace

void Page::heading(int level, const std::string& title, const std::string& detail) {
  if (is_markdown_) {
    text_ += fmt::format("{} {}\n\n", std::string(level + 1, '#'), markdown_escaped(title));
    if (!detail.empty()) paragraph(detail);
    return;
  }
  if (!text_.empty()) text_ += '\n';
  text_ += has_color_ ? fmt::format("\x1b[1m{}\x1b[0m", printable(title)) : printable(title);
  text_ += (detail.empty() ? "" : "  " + printable(detail)) + '\n';
}

void Page::paragraph(const std::string& words) {
  text_ += is_markdown_ ? markdown_paragraph(words) + "\n\n" : wrapped(printable(words), 100) + '\n';
}

void Page::verbatim(const std::string& lines) {
  for (const std::string& line : split(printable(lines), '\n')) text_ += "    " + line + '\n';
  if (is_markdown_) text_ += '\n';
}

void Page::table(std::vector<TextColumn> columns) {
  text_ += (is_markdown_ ? markdown_table : aligned_columns)(std::move(columns));
  if (is_markdown_) text_ += '\n';
}

}  // namespace warpsweep
