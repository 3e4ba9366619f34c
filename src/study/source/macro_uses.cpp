#include "study/source/macro_uses.h"

#include <algorithm>

#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep {
namespace {

// So that equal numbers have equal texts.
bool is_plain_number(const std::string& text) {
  return text == "0" ||
         (!text.empty() && text.front() != '0' && text.find_first_not_of("0123456789") == std::string::npos);
}

}  // namespace

MacroUses::Condition MacroUses::condition_of(const std::string& word, std::string rest) {
  if (rest.starts_with('(') && rest.ends_with(')')) rest = trimmed(rest.substr(1, rest.size() - 2));
  if (is_identifier(rest)) return word == "if" ? Condition{rest, "0", false} : Condition{rest, "", word == "ifdef"};
  if (rest.starts_with('!') && is_identifier(rest.substr(1))) return {rest.substr(1), "0", true};
  const std::size_t sign = std::min(rest.find("=="), rest.find("!="));
  if (sign == std::string::npos) return {};
  const Condition test{trimmed(rest.substr(0, sign)), trimmed(rest.substr(sign + 2)), rest[sign] == '='};
  return is_identifier(test.name) && is_plain_number(test.value) ? test : Condition{};
}

void MacroUses::add_file(std::string_view code_without_comments) {
  std::vector<Condition> open;
  for (const std::string& line : split(code_without_comments, '\n')) {
    const auto [word, rest] = read_directive(line).value_or(Directive{});
    if (word == "define" || word == "undef") {
      const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_identifier_char));
      const bool is_default = std::ranges::count(open, Condition{name, "", false}) > 0;
      if (!is_default) redefined_.insert(name);
    }
    if (word == "endif" && !open.empty()) open.pop_back();
    if (word == "else" && !open.empty()) open.back().wants_match = !open.back().wants_match;
    if (word.starts_with("elif") && !open.empty()) open.back() = {};
    if (word != "ifdef" && word != "ifndef") {
      for (const std::string& name : identifiers_in(line)) uses_[name].insert(open);
    }
    if (word.starts_with("if")) open.push_back(condition_of(word, rest));
  }
}

bool MacroUses::fails(const Condition& condition, const Macros& macros) const {
  const auto macro = macros.find(condition.name);
  if (macro == macros.end() || redefined_.contains(condition.name)) return false;
  if (condition.value.empty()) return !condition.wants_match;
  return is_plain_number(macro->second) && (macro->second == condition.value) != condition.wants_match;
}

bool MacroUses::is_idle(const std::string& name, const Macros& macros) const {
  const auto is_skipped = [&](const std::vector<Condition>& open) {
    return std::ranges::any_of(open, [&](const Condition& condition) { return fails(condition, macros); });
  };
  return uses_.contains(name) && !redefined_.contains(name) && std::ranges::all_of(uses_.at(name), is_skipped);
}

}  // namespace warpsweep
