#include "study/lint/swapped_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep {
namespace {

// The last word of each parameter in the list that `code` starts with. None unless a function's body follows.
std::vector<std::string> last_words_of_parameters(std::string_view code) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (std::size_t i = 0; i < code.size() && code[i] != '#' && code[i] != ';'; ++i) {
    const char c = code[i];
    if (c == '{') return depth == 0 ? words : std::vector<std::string>{};
    depth += int{c == '(' || c == '<'} - int{c == ')' || c == '>'};
    if (c == ',' && depth == 1) words.emplace_back();
    if (!is_identifier_char(c)) continue;
    if (depth == 0) break;
    if (!is_identifier_char(code[i - 1])) words.back().clear();
    words.back() += c;
  }
  return {};
}

// None where the text does not settle them, as when #if chooses between two definitions.
std::vector<std::string> written_parameter_names(const std::string& code, const std::string& kernel) {
  const std::string name = trimmed(split(split(kernel, '<').front(), ':').back());
  std::set<std::vector<std::string>> definitions;
  for (std::size_t at = code.find(name, 1); at != std::string::npos; at = code.find(name, at + 1)) {
    const std::size_t open = code.find_first_not_of(" \t\n", at + name.size());
    if (open == std::string::npos || code[open] != '(' || is_identifier_char(code[at - 1])) continue;
    definitions.insert(last_words_of_parameters(std::string_view(code).substr(open)));
  }
  definitions.erase(std::vector<std::string>{});
  return definitions.size() == 1 ? *definitions.begin() : std::vector<std::string>{};
}

}  // namespace

std::vector<std::string> swapped_argument_warnings(const Recipe& recipe, const Plan& plan, const std::string& backend) {
  // Steps that choose their arguments swap them on purpose, to pass data to and fro.
  const auto chooses = [](const StepSpec* step) { return step->launch.arguments.has_value(); };
  if (plan.launches().empty() || std::ranges::any_of(with_nested(recipe.steps), chooses)) return {};
  if (recipe.program || !recipe.code.sources.at(backend).compiled_ending.empty()) return {};
  const std::string code = without_comments(recipe.code.sources.at(backend).text);
  std::vector<std::string> warnings;
  std::set<std::string> seen;
  for (const Launch* launch : plan.launches()) {
    if (!seen.insert(launch->kernel).second) continue;
    const std::vector<std::string> names = written_parameter_names(code, launch->kernel);
    for (std::size_t second = 0; second < std::min(names.size(), launch->arguments.size()); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        if (launch->arguments[first].name != names[second] || launch->arguments[second].name != names[first]) continue;
        warnings.push_back(
            fmt::format("{0}: the arguments '{1}' and '{2}' look swapped: they go by position, and kernel '{3}' takes "
                        "'{2}' first",
                        recipe.file_name, names[second], names[first], launch->kernel));
      }
    }
  }
  return warnings;
}

}  // namespace warpsweep
