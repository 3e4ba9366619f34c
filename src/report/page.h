#pragma once

#include "base/text_table.h"

namespace warpsweep {

// Builds text for the terminal, or Markdown. Whatever it is given stays text.
class Page {
 public:
  Page(bool is_markdown, bool has_color) : is_markdown_(is_markdown), has_color_(has_color) {}

  void heading(int level, const std::string& title, const std::string& detail = "");
  void paragraph(const std::string& words);
  void verbatim(const std::string& lines);
  void table(std::vector<TextColumn> columns);

  const std::string& text() const { return text_; }

 private:
  bool is_markdown_;
  bool has_color_;
  std::string text_;
};

}  // namespace warpsweep
