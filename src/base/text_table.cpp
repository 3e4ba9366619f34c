#include "base/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace warpsweep {
namespace {

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

std::string on_one_line(const std::string& text) {
  std::string line = printable(text);
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return line;
}

void drop_empty(std::vector<TextColumn>& columns) {
  std::erase_if(columns,
                [](const TextColumn& column) { return std::ranges::all_of(column.cells, &std::string::empty); });
}

}  // namespace

std::string aligned_columns(std::vector<TextColumn> columns) {
  drop_empty(columns);
  std::vector<std::size_t> widths;
  for (TextColumn& column : columns) {
    column.cells.insert(column.cells.begin(), column.heading);
    std::size_t& width = widths.emplace_back(0);
    for (std::string& cell : column.cells) {
      cell = on_one_line(cell);
      width = std::max(width, characters_in(cell));
    }
  }
  std::string text;
  for (std::size_t row = 0; !columns.empty() && row < columns.front().cells.size(); ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string& cell = columns[i].cells[row];
      const std::size_t padding = widths[i] - characters_in(cell);
      text.append(columns[i].numeric ? padding : 0, ' ').append(cell).append(columns[i].numeric ? 2 : padding + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string markdown_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : on_one_line(text)) {
    if (std::string_view("\\`*_[]<>|&#~$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_table(std::vector<TextColumn> columns) {
  drop_empty(columns);
  std::vector<std::string> lines;
  for (const TextColumn& column : columns) {
    lines.resize(column.cells.size() + 2);
    lines[0] += fmt::format("| {} ", markdown_escaped(column.heading));
    lines[1] += column.numeric ? "|--:" : "|---";
    for (std::size_t i = 0; i < column.cells.size(); ++i)
      lines[i + 2] += fmt::format("| {} ", markdown_escaped(column.cells[i]));
  }
  std::string text;
  for (const std::string& line : lines) text += line + "|\n";
  return text;
}

std::string text_bar(double share, int width) {
  constexpr std::array partial{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<std::size_t>(std::ceil(std::clamp(share, 0.0, 1.0) * width * 8));
  std::string bar;
  for (std::size_t i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + partial.at(eighths % 8);
}

std::string wrapped(const std::string& text, std::size_t width) {
  std::string lines;
  std::size_t column = 0;
  for (const std::string& word : split(text, ' ')) {
    const bool breaks = column > 0 && column + 1 + characters_in(word) > width;
    if (column > 0) lines += breaks ? '\n' : ' ';
    column = (breaks || column == 0 ? 0 : column + 1) + characters_in(word);
    lines += word;
  }
  return lines;
}

}  // namespace warpsweep
