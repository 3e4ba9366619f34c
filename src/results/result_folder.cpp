#include "results/result_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/error.h"
#include "results/formats.h"
#include "results/json_fields.h"
#include "results/saved_file.h"
#include "results/saved_json.h"
#include "results/shards.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* journal_name = "journal.jsonl";
constexpr const char* json_name = "results.json";
constexpr const char* csv_name = "results.csv";
constexpr std::array saved_names{journal_name, json_name, csv_name};

bool has_file(const fs::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

// The file of that name, or else what gzip made of it.
fs::path saved_path(const fs::path& folder, const std::string& name) {
  const fs::path gzipped = folder / (name + ".gz");
  return !has_file(folder / name) && has_file(gzipped) ? gzipped : folder / name;
}

auto parse_file(const fs::path& path, auto parse) {
  // Room that stays unused costs no memory, while a list that grows holds its rows twice.
  constexpr std::uintmax_t least_row_bytes = 500;
  constexpr std::uintmax_t most_rows = 4'000'000;
  std::error_code failure;
  const std::uintmax_t bytes = file_size(path, failure);
  SavedFile file(path);
  return located(path, [&] { return parse(file.text(), failure ? 0 : std::min(bytes / least_row_bytes, most_rows)); });
}

// Saving mends bytes that are not UTF-8, as in a folder's name, so only saved setups can be compared.
Results as_saved(const Results& setup) { return setup_from(parse_saved_json(dump(setup_json_of(setup)))); }

// True where the folder is new.
bool make_folder(const fs::path& path) {
  std::error_code failure;
  const bool is_new = create_directories(path, failure);
  if (failure) throw OutputError(fmt::format("cannot make the folder {}: {}", path.string(), failure.message()));
  return is_new;
}

fs::path make_numbered_folder(const std::string& stem) {
  for (int number = 1;; ++number) {
    fs::path path = number == 1 ? stem : fmt::format("{}-{}", stem, number);
    if (make_folder(path)) return path;
  }
}

}  // namespace

Results load_results(const fs::path& path) {
  std::error_code ignored;
  const fs::path file = is_directory(path, ignored) ? saved_path(path, json_name) : path;
  const fs::path journal = saved_path(file.parent_path(), journal_name);
  const fs::path name = file.extension() == ".gz" ? file.stem() : file.filename();
  const bool is_unfinished = (name == json_name || name == journal_name) && has_file(journal);
  return is_unfinished ? parse_file(journal, Journal::parse).results() : parse_file(file, parse_results_json);
}

void save_results(const Results& results, const fs::path& folder) {
  make_folder(folder);
  write_atomically(folder / csv_name, results_csv(results));
  write_atomically(folder / json_name, results_json(results));
}

void refuse_used_folder(const fs::path& folder, std::string_view advice) {
  if (std::ranges::none_of(saved_names, [&](const char* name) { return has_file(saved_path(folder, name)); })) return;
  throw InputError(fmt::format("{} already holds results; {}", folder.string(), advice));
}

ResultFolder::ResultFolder(fs::path path, const Results& setup, bool resumes)
    : path_(std::move(path)), journal_(setup) {
  if (path_.empty()) path_ = make_numbered_folder("results/" + local_time_for_names());
  make_folder(path_);
  lock();
  resumes ? resume_or_set_aside()
          : refuse_used_folder(path_, "add --resume to go on with them, or name another folder");
  // Written anew, so that nothing is appended to a line that a crash cut short.
  write_atomically(path_ / journal_name, journal_.text());
  file_ = Descriptor(open((path_ / journal_name).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
}

void ResultFolder::lock() {
  lock_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("another run is writing to {}", path_.string()));
  }
}

void ResultFolder::resume_or_set_aside() {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, ignored)) {
    const auto is_its_draft = [&](const char* name) { return entry.path().filename().string().starts_with(name); };
    if (entry.path().extension() == ".part" && std::ranges::any_of(saved_names, is_its_draft))
      fs::remove(entry, ignored);
  }
  const fs::path journal = saved_path(path_, journal_name);
  if (!has_file(journal) && !has_file(saved_path(path_, json_name)))
    return refuse_used_folder(path_, "but results.json is missing, so name another folder");
  Journal before = has_file(journal) ? parse_file(journal, Journal::parse) : Journal::from_results(load_results(path_));
  const Results now = as_saved(journal_.setup());
  if (!before.setup().shards.empty()) {
    journal_ = adopt_merged(std::move(before).results(), now);
    journal_.reopen(now.options);
    return;
  }
  auto change = difference_in_setup(before.setup(), now);
  const auto has_unread_includes = [](const StudyRecord& study) { return study.files.contains(unread_includes); };
  if (!change && std::ranges::any_of(before.setup().studies, has_unread_includes))
    change = fmt::format("{} may have", unread_includes);
  if (!change) {
    journal_ = std::move(before);
    journal_.reopen(now.options);
    return;
  }
  const fs::path aside = make_numbered_folder(path_ / "superseded");
  for (const char* name : saved_names) {
    std::error_code failure;
    const fs::path file = saved_path(path_, name);
    if (has_file(file)) rename(file, aside / file.filename(), failure);
    if (failure) throw OutputError(fmt::format("cannot move {} aside: {}", file.string(), failure.message()));
  }
  restart_notice_ =
      fmt::format("{} changed, so everything is measured again; the old results are in {}", *change, aside.string());
}

void ResultFolder::append(const std::string& lines) {
  if (file_.write_all(lines)) return;
  const std::string cause = system_error_text();
  file_ = Descriptor();  // A later line must not follow a cut one.
  throw OutputError(fmt::format("cannot write {}: {}", (path_ / journal_name).string(), cause));
}

bool ResultFolder::is_finished(const std::string& contest) {
  const std::scoped_lock guard(mutex_);
  return journal_.is_finished(contest);
}

std::vector<Row> ResultFolder::rows_of(const std::string& contest) {
  const std::scoped_lock guard(mutex_);
  return journal_.rows_of(contest);
}

void ResultFolder::record(const std::vector<const Row*>& rows) {
  const std::scoped_lock guard(mutex_);
  std::string lines;
  for (const Row* row : rows) lines += journal_.record(*row);
  append(lines);
}

void ResultFolder::finish(const std::string& contest) {
  const std::scoped_lock guard(mutex_);
  append(journal_.finish(contest));
}

Results ResultFolder::results() {
  const std::scoped_lock guard(mutex_);
  return journal_.results();
}

void ResultFolder::close(const Results& results) {
  save_results(results, path_);
  std::error_code ignored;
  if (!results.complete) return;
  remove(path_ / journal_name, ignored);
  remove(saved_path(path_, journal_name), ignored);  // A gzipped one that this run resumed.
}

}  // namespace warpsweep
