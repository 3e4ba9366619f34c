// Small tests of text. The capture libraries cannot link to base/text.h.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace warpsweep::capture {

inline bool holds_any(std::string_view text, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return text.find(mark) != std::string_view::npos; });
}

inline bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

inline std::string without(std::string text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
  return text;
}

}  // namespace warpsweep::capture
