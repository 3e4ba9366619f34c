#pragma once

#include <map>
#include <set>

#include "plan/device_info.h"
#include "results/row.h"

namespace warpsweep {

struct Verdict {
  std::string study;
  std::string device;
  NamedValues problem;
  std::optional<std::size_t> best;  // Into the rows. None where no row was timed.
  std::vector<std::size_t> tied;
  bool is_open = false;
  bool is_complete = false;
  std::string reason;
};

// Stands among a study's files for those whose names only the compiler works out.
constexpr const char* unread_includes = "a file included by a macro or an option";

struct StudyRecord {
  std::string name;
  std::string description;
  std::string file;
  std::string config_json;
  std::map<std::string, std::string> files;  // Sources and data, each with its fingerprint.
};

// All that results.json holds. Every table, file and plot can be made again from it.
struct Results {
  std::string tool_version;
  std::vector<std::string> command;
  NamedValues options;  // Those that change what is measured.
  std::string started_at;
  bool complete = false;
  std::map<std::string, double> wall_s;
  std::vector<std::string> notes;
  std::optional<std::string> replayed;        // The file that the rows were taken from, where they were not measured.
  std::map<std::string, std::string> shards;  // After a merge: the cards of each, by "I/N".
  std::vector<DeviceInfo> devices;
  std::vector<StudyRecord> studies;
  std::vector<Row> rows;
  std::vector<Verdict> verdicts;

  // The rows' indexes for each contest, in the order in which the contests first appear.
  std::vector<std::vector<std::size_t>> contests() const;
  void keep_rows(const std::vector<std::size_t>& indexes);  // In that order. The verdicts are left as they are.
  std::set<std::string> finished_contests() const;          // By `contest_key`.
  NamedValues options_but_timeouts() const;                 // A timeout changes no time, only which rows have one.
  bool all_rows_passed() const;                             // Each is ok or skipped, and at least one is ok.
};

// What differs between two runs such that their timings must not mix, as a phrase; nothing where they may.
std::optional<std::string> difference_in_setup(const Results& before, const Results& now);

}  // namespace warpsweep
