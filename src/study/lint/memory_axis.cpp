#include "study/lint/memory_axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/enum_names.h"
#include "base/source_text.h"
#include "plan/program.h"
#include "study/model/memory_names.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

bool config_defines(const Recipe& recipe, const std::string& macro) {
  const auto mentions = [&](const Expression* expression) {
    return expression->text().find(macro) != std::string::npos;
  };
  return std::ranges::count(recipe.macros, macro) > 0 ||
         std::ranges::count(recipe.defines, macro, &NamedExpressions::value_type::first) > 0 ||
         std::ranges::any_of(plan_expressions(recipe), mentions);
}

std::optional<std::string> alias_macro_flaw(const Recipe& recipe, const KernelSource& source,
                                            const MemoryAlias& alias) {
  const std::string macro = "MEMORY_" + uppercase(alias.word);
  if (!source.identifiers.contains(macro) || config_defines(recipe, macro)) return std::nullopt;
  std::optional<std::string> flaw;
  for (const SourceLine& line : source_lines(without_comments(source.text))) {
    const Directive directive = read_directive(line.text).value_or(Directive{});
    const std::set<std::string> names = identifiers_in(directive.rest);
    if (!names.contains(macro)) continue;
    if (directive.word == "define" && directive.rest.starts_with(macro)) return std::nullopt;
    const bool is_test = directive.word.starts_with("if") || directive.word.starts_with("elif");
    if (flaw || !is_test || names.contains(memory_macro(alias.space))) continue;
    flaw = fmt::format("{}:{} tests {}, which is never defined; the macro for {} memory is {}", line.file_name,
                       line.number, macro, alias.word, memory_macro(alias.space));
  }
  return flaw;
}

std::optional<std::string> alias_name_flaw(const Recipe& recipe, const KernelSource& source, const MemoryAlias& alias) {
  const auto is_in_source = [&](const std::string& name) {
    return std::ranges::includes(source.identifiers, identifiers_in(name));
  };
  for (const StepSpec* step : with_nested(recipe.steps)) {
    if (!step->launch.kernel || step->when || source.pastes_tokens) continue;
    const std::string& pattern = step->launch.kernel->text();
    const std::string wanted = boost::replace_all_copy(pattern, "{memory}", name_of(alias.space));
    const std::string present = boost::replace_all_copy(pattern, "{memory}", alias.word);
    if (is_in_source(wanted) || !is_in_source(present)) continue;
    return fmt::format("{{memory}} stands for '{}', never '{}'; in {}, rename {} to {}", name_of(alias.space),
                       alias.word, source.file_name, present, wanted);
  }
  return std::nullopt;
}

// Where the source spells a type by its alias, in a macro or a kernel's name, and so would be missed.
std::optional<std::string> memory_alias_flaw(const Recipe& recipe, const std::vector<Space>& memory) {
  for (const MemoryAlias& alias : memory_aliases) {
    if (std::ranges::count(memory, alias.space) == 0) continue;
    for (const auto& [backend, source] : recipe.code.sources) {
      if (auto flaw = alias_macro_flaw(recipe, source, alias)) return flaw;
      if (auto flaw = alias_name_flaw(recipe, source, alias)) return flaw;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> memory_axis_flaw(const Recipe& recipe, const std::vector<Space>& memory) {
  if (auto flaw = memory_alias_flaw(recipe, memory)) return flaw;
  if (names_read(recipe, plan_expressions(recipe)).contains("memory")) return std::nullopt;
  for (const auto& [backend, source] : recipe.code.sources) {
    std::vector<std::string> unused;
    for (const Space space : memory) {
      if (!source.identifiers.contains(memory_macro(space)) && !source.has_computed_includes)
        unused.push_back(name_of(space));
    }
    // One type may be the source's #else branch. That is global memory, unless the source names it.
    const bool else_is_free = source.identifiers.contains(memory_macro(Space::global));
    if (unused.empty() || (unused.size() == 1 && (unused.front() == "global" || else_is_free))) continue;
    std::erase(unused, "global");
    return fmt::format(
        "the kernel's name, source and arguments all ignore the memory type {}, so its rows would time "
        "other memory; use {{memory}} in the name or in an argument's space, or #ifdef MEMORY_{} in {}",
        listed(unused), uppercase(unused.front()), source.file_name);
  }
  return std::nullopt;
}

}  // namespace warpsweep
