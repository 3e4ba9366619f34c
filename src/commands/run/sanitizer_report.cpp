#include "commands/run/sanitizer_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <regex>

#include "base/text.h"
#include "plan/program.h"

namespace warpsweep {
namespace {

using Place = std::pair<std::string, std::size_t>;

std::string source_line(const std::string& source, const Place& wanted) {
  for (const SourceLine& line : source_lines(source)) {
    if (line.number == wanted.second && std::filesystem::path(line.file_name).filename() == wanted.first)
      return trimmed(line.text);
  }
  return "";
}

std::optional<Place> place_in(const std::string& line) {
  static const std::regex oclgrind(R"(At line (\d{1,9}) .*of (?:.*/)?(.+):)");
  static const std::regex sanitizer(R"( in (?:.*/)?(.+):(\d{1,9}))");
  std::smatch match;
  if (std::regex_search(line, match, oclgrind)) return Place{match.str(2), std::stoul(match.str(1))};
  if (std::regex_search(line, match, sanitizer)) return Place{match.str(1), std::stoul(match.str(2))};
  return std::nullopt;
}

}  // namespace

std::optional<SanitizerFinding> first_finding(const std::string& output, const std::string& source) {
  constexpr std::string_view margin = "========= ";
  constexpr std::size_t longest_line = 500;
  std::vector<std::string> lines = split(output, '\n');
  for (std::string& line : lines) line.resize(std::min(line.size(), longest_line));
  // Oclgrind names the kernel on the line after its headline; compute-sanitizer marks every line.
  auto headline = std::ranges::adjacent_find(
      lines, [](const std::string& /*line*/, const std::string& next) { return next.starts_with("\tKernel:"); });
  if (headline == lines.end()) {
    headline = std::ranges::find_if(lines, [&](const std::string& line) {
      return line.starts_with(margin) && line.size() > margin.size() &&
             line.find("COMPUTE-SANITIZER") == std::string::npos && line.find("SUMMARY") == std::string::npos;
    });
  }
  if (headline == lines.end()) return std::nullopt;

  std::string finding = trimmed(headline->substr(headline->starts_with(margin) ? margin.size() : 0));
  std::vector<Place> places;
  for (auto line = headline; line != lines.end() && line - headline < 16 && places.size() < 2; ++line) {
    const auto place = place_in(*line);
    if (!place || std::ranges::count(places, *place) > 0) continue;
    places.push_back(*place);
    finding += "\n" + trimmed(fmt::format("{}:{}: {}", place->first, place->second, source_line(source, *place)));
  }
  return SanitizerFinding{finding, headline->find(" data race at local memory ") != std::string::npos};
}

}  // namespace warpsweep
