#include "results/journal.h"

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>
#include <variant>

#include "base/error.h"
#include "results/json_fields.h"
#include "results/parallel_reader.h"
#include "results/saved_json.h"
#include "results/verdicts.h"

namespace warpsweep {
namespace {

std::string row_line(const Row& row) { return dump({{"row", json_of(row)}}) + "\n"; }
std::string finish_line(const std::string& contest) { return dump({{"finished", contest}}) + "\n"; }

bool is_blank(const std::string& line) { return line.find_first_not_of(" \t\r") == std::string::npos; }

auto parse_line(const std::string& text, std::size_t line, auto convert) {
  try {
    return convert(parse_saved_json(text));
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("line {} is damaged; delete it to go on without it ({:.200})", line, error.what()));
  }
}

// Nothing, a row, or the contest that is finished.
using Entry = std::variant<std::monostate, Row, std::string>;

Entry entry_from(const nlohmann::ordered_json& json) {
  if (json.contains("row")) return row_from(json.at("row"));
  return json.at("finished").get<std::string>();
}

}  // namespace

Journal::Journal(Results setup) : setup_(std::move(setup)) {}

Journal Journal::parse(std::istream& text, std::size_t rows_expected) {
  std::string line;
  std::size_t first_lines = 0;
  for (; is_blank(line); ++first_lines) {
    if (!std::getline(text, line).good()) throw InputError("the journal is empty");
  }
  Journal journal(parse_line(line, first_lines, setup_from));
  journal.rows_.reserve(rows_expected);
  const auto parse = [&](const std::string& later, std::size_t number) {
    return is_blank(later) ? Entry() : parse_line(later, first_lines + number, entry_from);
  };
  ParallelReader<Entry> reader(parse, [&](Entry entry) {
    if (auto* row = std::get_if<Row>(&entry)) journal.put(std::move(*row));
    if (const auto* contest = std::get_if<std::string>(&entry)) journal.finished_.insert(*contest);
  });
  while (std::getline(text, line).good()) reader.add(line);
  reader.finish();
  return journal;
}

Journal Journal::from_results(Results results) {
  std::vector<Row> rows = std::exchange(results.rows, {});
  std::set<std::string> finished = results.finished_contests();
  results.verdicts.clear();
  Journal journal(std::move(results));
  journal.rows_.reserve(rows.size());
  for (Row& row : rows) journal.put(std::move(row));
  journal.finished_ = std::move(finished);
  return journal;
}

void Journal::put(Row row) {
  const std::string contest = contest_key(row.device, row.study, row.problem);
  if (!places_.contains(contest)) contest_order_.push_back(contest);
  auto& places = places_[contest];
  const auto names = &NamedValues::value_type::first;
  if (!places.empty() &&
      !std::ranges::equal(row.parameters, rows_[places.begin()->second].parameters, {}, names, names)) {
    throw InputError("the rows of one study have different parameters");
  }
  const auto [place, is_new] = places.try_emplace(row.variant, rows_.size());
  (is_new ? rows_.emplace_back() : rows_[place->second]) = std::move(row);
}

std::string Journal::record(const Row& row) {
  put(row);
  return row_line(row);
}

std::string Journal::finish(const std::string& contest) {
  finished_.insert(contest);
  return finish_line(contest);
}

void Journal::reopen(NamedValues options) {
  const bool has_other_limits = setup_.options != options;
  setup_.options = std::move(options);
  const auto deserves_retry = [&](const auto& place) {
    const Row& row = rows_[place.second];
    return row.status == Status::timeout ? has_other_limits : row.has_passing_fault;
  };
  for (auto& [contest, places] : places_) {
    if (std::erase_if(places, deserves_retry) > 0) finished_.erase(contest);
  }
}

std::string Journal::text() const {
  std::string lines = dump(setup_json_of(setup_)) + "\n";
  for (const std::string& contest : contest_order_) {
    for (const auto& [variant, place] : places_.at(contest)) lines += row_line(rows_[place]);
    if (is_finished(contest)) lines += finish_line(contest);
  }
  return lines;
}

std::vector<Row> Journal::rows_of(const std::string& contest) const {
  std::vector<Row> rows;
  if (!places_.contains(contest)) return rows;
  for (const auto& [variant, place] : places_.at(contest)) rows.push_back(rows_[place]);
  return rows;
}

Results Journal::results() && {
  std::vector<std::size_t> order;
  for (const std::string& contest : contest_order_) {
    for (const auto& [variant, place] : places_.at(contest)) order.push_back(place);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t place) {
    return std::ranges::find(setup_.devices, rows_[place].device, &DeviceInfo::id);
  });
  Results results = std::move(setup_);
  results.rows = std::move(rows_);
  results.keep_rows(order);
  decide_verdicts(results, finished_);
  return results;
}

}  // namespace warpsweep
