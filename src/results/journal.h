#pragma once

#include <iosfwd>

#include "results/results.h"

namespace warpsweep {

// The state of a sweep under way. As a file it is one JSON document a line: the setup, then rows and the ends of
// contests as they come. A later line for the same row replaces the earlier.
class Journal {
 public:
  explicit Journal(Results setup);

  // A last line that was cut short is left out. Throws InputError for any other damage.
  static Journal parse(std::istream& text, std::size_t rows_expected = 0);
  static Journal from_results(Results results);

  // Each returns the line to append to the file.
  std::string record(const Row& row);
  std::string finish(const std::string& contest);
  std::string text() const;

  // Drops the rows that a resume with these options is to measure again: those that met a passing fault, and those
  // that met other time limits than the options hold.
  void reopen(NamedValues options);

  const Results& setup() const { return setup_; }
  bool is_finished(const std::string& contest) const { return finished_.contains(contest); }
  std::vector<Row> rows_of(const std::string& contest) const;

  // The rows by device, study and variant, with their verdicts.
  Results results() const& { return Journal(*this).results(); }
  Results results() &&;

 private:
  void put(Row row);

  Results setup_;
  std::vector<std::string> contest_order_;
  std::vector<Row> rows_;
  std::map<std::string, std::map<std::int64_t, std::size_t>> places_;  // In `rows_`, by contest and variant.
  std::set<std::string> finished_;
};

}  // namespace warpsweep
