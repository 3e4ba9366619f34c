#include "report/winner_macros.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "results/reason.h"

namespace warpsweep {
namespace {

const Row& only_winner(const Results& results) {
  const std::size_t problems = results.contests().size();
  if (problems > 1)
    throw InputError(fmt::format(
        "there are {} winners; pick one with --study, --device and --set, or use --format dispatch", problems));
  std::vector<const Row*> rows;
  rows.reserve(results.rows.size());
  for (const Row& row : results.rows) rows.push_back(&row);
  const std::vector<const Row*> leaders = best_of_each_memory(rows);
  if (leaders.empty()) throw InputError("there is no winner: no row was timed");
  return *leaders.front();
}

// A parameter that was no macro, such as a template's argument, gets a prefix so that it cannot break the template.
NamedValues macros_of(const Row& row) {
  NamedValues macros = row.macros;
  for (const auto& [name, value] : row.parameters) {
    if (std::ranges::count(row.macros, name, &NamedValues::value_type::first) == 0 && value != Value(""))
      macros.emplace_back("WARPSWEEP_" + name, value);
  }
  for (const auto& [name, value] : macros) {
    const std::string text = value.display();
    if (!is_identifier(name) || printable(text) != text || text.find('\n') != std::string::npos ||
        text.ends_with('\\')) {
      throw InputError(fmt::format("'{}' cannot be written as a macro", name));
    }
  }
  return macros;
}

}  // namespace

std::string winner_header(const Results& results) {
  const Row& row = only_winner(results);
  const std::string title =
      printable(trimmed(fmt::format("{} {}", row.study, describe(row.problem))) + " on " + row.device_name);
  std::string text = fmt::format("// The {} variant of {}: {}.\n#pragma once\n", row.superlative(),
                                 boost::replace_all_copy(title, "\n", " "), format_time(row.median_us()));
  for (const auto& [name, value] : macros_of(row)) text += fmt::format("#define {} {}\n", name, value.display());
  return text;
}

std::string winner_flags(const Results& results) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : macros_of(only_winner(results))) {
    const std::string flag = fmt::format("-D{}={}", name, value.display());
    const bool is_plain = std::ranges::all_of(flag, [](char c) {
      return is_identifier_char(c) || std::string_view("-=.+").find(c) != std::string_view::npos;
    });
    flags.push_back(is_plain ? flag : "'" + boost::replace_all_copy(flag, "'", R"('\'')") + "'");
  }
  return fmt::format("{}\n", fmt::join(flags, " "));
}

}  // namespace warpsweep
