#include "cli/help.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/text.h"

namespace warpsweep {
namespace {

std::string help_entry(const std::string& term, const std::string& text) {
  constexpr std::size_t term_width = 28;
  return term.size() < term_width - 1 ? fmt::format("  {:{}}{}\n", term, term_width, text)
                                      : fmt::format("  {}\n  {:{}}{}\n", term, "", term_width, text);
}

std::string help_term(const CLI::Option& option) {
  std::string term = option.get_name();
  if (!option.get_snames().empty()) term = fmt::format("-{},{}", option.get_snames().front(), term);
  if (option.nonpositional() && option.get_expected_min() > 0) term += " " + option.get_type_name();
  return option.get_expected_max() > 1 ? term + " ..." : term;
}

std::string help_section(const char* heading, const std::string& entries) {
  return entries.empty() ? "" : fmt::format("\n{}:\n{}", heading, entries);
}

}  // namespace

std::string help_text(const CLI::App& command) {
  std::string usage = fmt::format("{}{} [OPTIONS]", command.get_parent() ? "warpsweep " : "", command.get_name());
  std::string operands;
  std::string positionals;
  std::string options;
  std::string commands;
  for (const CLI::Option* option : command.get_options()) {
    (option->nonpositional() ? options : positionals) += help_entry(help_term(*option), option->get_description());
    const std::string name = option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
    if (!option->nonpositional()) operands += option->get_required() ? " " + name : " [" + name + "]";
    if (option->nonpositional() && option->get_required()) usage += " " + help_term(*option);
  }
  for (const CLI::App* each : command.get_subcommands({}))
    commands += help_entry(each->get_name(), each->get_description());
  return fmt::format("{}\nUsage: {}{}\n{}{}{}\n{}\n", command.get_description(), usage + operands,
                     commands.empty() ? "" : " [SUBCOMMAND]", help_section("Positionals", positionals),
                     help_section("Options", options), help_section("Subcommands", commands), command.get_footer());
}

}  // namespace warpsweep
