#pragma once

#include <filesystem>
#include <mutex>

#include "base/files.h"
#include "results/journal.h"

namespace warpsweep {

// Reads a result folder or its results.json, or else a T4 file or a Kernel Tuner cache.
// Of an unfinished run it gives all that the journal has.
Results load_results(const std::filesystem::path& path);

// Writes results.json and results.csv. Throws OutputError.
void save_results(const Results& results, const std::filesystem::path& folder);

// Throws InputError where the folder holds results, so that none is overwritten.
void refuse_used_folder(const std::filesystem::path& folder, std::string_view advice);

// A folder that one run owns until it ends. Several threads may record into it.
class ResultFolder {
 public:
  // An empty path makes a new folder under results/. Throws InputError or OutputError.
  ResultFolder(std::filesystem::path path, const Results& setup, bool resumes);

  const std::filesystem::path& path() const { return path_; }
  const std::optional<std::string>& restart_notice() const { return restart_notice_; }

  bool is_finished(const std::string& contest);
  std::vector<Row> rows_of(const std::string& contest);
  void record(const std::vector<const Row*>& rows);
  void finish(const std::string& contest);

  Results results();
  void close(const Results& results);  // Saves them, and removes the journal if they are complete.

 private:
  void lock();
  void resume_or_set_aside();
  void append(const std::string& lines);

  std::filesystem::path path_;
  Descriptor lock_;
  Descriptor file_;
  std::mutex mutex_;
  Journal journal_;
  std::optional<std::string> restart_notice_;
};

}  // namespace warpsweep
