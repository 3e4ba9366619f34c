#include "study/lint/unread_parameters.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/source_text.h"
#include "base/text.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

// An option or another macro's text can hand a macro to the kernel, as "-DWIDTH=TILE" does.
std::set<std::string> words_in_config(const Recipe& recipe) {
  std::string text;
  for (const Expression* expression : used_expressions(recipe)) text += expression->text() + " ";
  for (const auto& [name, expression] : recipe.lets) text += expression.text() + " ";
  return identifiers_in(text);
}

std::string advice_on_unread(const std::string& name, const Recipe& recipe) {
  const std::set<std::string> taken = declared_names(recipe);
  std::vector<std::string> others;
  for (const auto& [backend, source] : recipe.code.sources) {
    if (source.identifiers.contains(name)) return "; it is no macro, so list it in kernel.macros";
    std::ranges::copy_if(source.identifiers, std::back_inserter(others),
                         [&](const std::string& word) { return is_identifier(word) && !taken.contains(word); });
  }
  return suggestion(name, others);
}

}  // namespace

std::vector<std::string> unread_parameter_warnings(const Recipe& recipe) {
  const std::set<std::string> read = names_read(recipe, used_expressions(recipe));
  const std::set<std::string> words = words_in_config(recipe);
  std::vector<std::string> warnings;
  for (const Axis& axis : recipe.parameters) {
    const auto overrides = [&](const auto& entry) { return entry.second.overridden_macros.contains(axis.name); };
    if (std::ranges::count(recipe.macros, axis.name) > 0 && std::ranges::any_of(recipe.code.sources, overrides)) {
      warnings.push_back(
          fmt::format("{0}: the source defines {1} itself, so the parameter does not reach the code; put that "
                      "line between #ifndef {1} and #endif",
                      recipe.file_name, axis.name));
      continue;
    }
    const auto may_use = [&](const auto& entry) { return entry.second.may_use(axis.name); };
    const bool reaches_code = std::ranges::count(recipe.macros, axis.name) > 0 &&
                              (words.contains(axis.name) || std::ranges::any_of(recipe.code.sources, may_use));
    if (reaches_code || read.contains(axis.name)) continue;
    const std::string advice = advice_on_unread(axis.name, recipe);
    const bool is_fixed = axis.values.size() == 1 && axis.values[0].tree().root.kind == SyntaxNode::Kind::constant;
    if (is_fixed && advice.empty()) continue;  // It costs no time, and does not look like a slip.
    warnings.push_back(fmt::format("{}: nothing reads the parameter '{}', so its value changes nothing{}",
                                   recipe.file_name, axis.name, advice));
  }
  return warnings;
}

}  // namespace warpsweep
