#include "constants/source_tree.h"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <ranges>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/tool.h"

namespace warpsweep::constants {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 1'000'000;
constexpr std::uintmax_t most_text_bytes = 16 << 20;
constexpr int mirrored_levels = 3;

fs::path checked_root(const fs::path& root) {
  std::error_code ignored;
  if (!is_directory(root, ignored)) throw LocatedError("--source", fmt::format("{} is no folder", root.string()));
  if (canonical(root) == "/") throw LocatedError("--source", "name the program's own folder");
  return canonical(root);
}

// What tools and package managers keep there is not the author's to change.
bool is_authors(const fs::path& root, const fs::path& file) {
  const auto is_foreign = [](const fs::path& part) {
    return part.string().starts_with('.') || is_any(part.string(), "CMakeFiles site-packages node_modules");
  };
  const bool is_generated = file.filename() != "CMakeLists.txt" && dialect_of(file) == Dialect::build_script &&
                            exists(root / file.parent_path() / "CMakeFiles");
  return std::ranges::none_of(file, is_foreign) && !is_generated;
}

void copy_whole(const fs::path& from, const fs::path& to) {
  // It keeps holes, and shares the data where the file system can.
  if (file_size(from) > most_text_bytes) {
    const ToolResult result = run_tool({"cp", "--reflink=auto", "--", from, to});
    if (!result.succeeded) throw OutputError(trimmed(result.output));
  } else {
    copy_file(from, to);
  }
}

}  // namespace

bool starts_as_text(const fs::path& file) {
  std::string start(4096, '\0');
  start.resize(std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start.find('\0') == std::string::npos;
}

TreeCopy::TreeCopy(const fs::path& root, const fs::path& work_folder)
    : scratch_(work_folder, "tree-"), folder_(canonical(scratch_.path())) {
  std::vector<fs::path> steps{root};
  while (steps.size() < mirrored_levels && steps.back().parent_path() != "/")
    steps.push_back(steps.back().parent_path());
  for (const fs::path& step : std::views::reverse(steps)) {
    std::error_code ignored;
    for (const fs::path& neighbour : fs::directory_iterator(step.parent_path(), ignored)) {
      if (neighbour != step && neighbour.filename() != ".git")
        create_symlink(neighbour, folder_ / neighbour.filename());
    }
    create_directory(folder_ /= step.filename());
  }
}

SourceTree::SourceTree(const fs::path& root, const fs::path& out_folder, fs::path work_folder)
    : root_(checked_root(root)), spellings_(root), work_folder_(std::move(work_folder)), first_(root_, work_folder_) {
  reported_as<InputError>([&] { list_files(canonical(out_folder)); });
  reported_as<OutputError>([&] {
    for (const auto& [entry, type] : entries_) copy_entry(entry, first_, {});
  });
  changes_in_first();
}

std::vector<fs::path> SourceTree::links() const {
  std::vector<fs::path> all;
  for (const auto& [entry, type] : entries_) {
    if (type == fs::file_type::symlink) all.push_back(entry);
  }
  return all;
}

void SourceTree::list_files(const fs::path& out_folder) {
  fs::recursive_directory_iterator walk(root_, fs::directory_options::skip_permission_denied);
  for (; walk != end(walk); ++walk) {
    throw_if_interrupted();
    const fs::file_type type = walk->symlink_status().type();
    const bool is_readable = type == fs::file_type::regular && access(walk->path().c_str(), R_OK) == 0;
    // Such a file or link would have git work on the user's tree.
    const bool leads_git_away = walk->path().filename() == ".git" && type != fs::file_type::directory;
    if (walk->path() == out_folder || leads_git_away) {
      walk.disable_recursion_pending();
    } else if (is_readable || type == fs::file_type::directory || type == fs::file_type::symlink) {
      entries_[walk->path().lexically_relative(root_)] = type;
    }
    if (entries_.size() > most_entries)
      throw LocatedError("--source", fmt::format("{} has more than {} files", root_.string(), most_entries));
  }
  for (const auto& [entry, type] : entries_) {
    if (entry.filename() == "CMakeCache.txt") spellings_.add_cmakes(root_ / entry);
  }
  for (const auto& [entry, type] : entries_) {
    if (type == fs::file_type::regular) read_file_of_tree(entry);
  }
}

void SourceTree::read_file_of_tree(const fs::path& file) {
  throw_if_interrupted();
  if (file_size(root_ / file) > most_text_bytes || !starts_as_text(root_ / file)) return;
  std::string text = read_file(root_ / file, UINT64_MAX);
  if (text.find('\0') == std::string::npos && spellings_.moved(text, first_.folder()) != text)
    naming_the_root_.insert(file);
  const auto dialect = dialect_of(file);
  if (dialect && is_authors(root_, file)) sources_.push_back({file, *dialect, std::move(text)});
  if (naming_the_root_.contains(file) || (!sources_.empty() && sources_.back().path == file)) unshared_.insert(file);
}

// Every source is newer than what was built from it, since a Makefile may not know of a header.
void SourceTree::copy_entry(const fs::path& entry, const TreeCopy& copy, const EditedFiles& edited) const {
  throw_if_interrupted();
  const fs::path from = root_ / entry;
  const fs::path to = copy.folder() / entry;
  const fs::file_type type = entries_.at(entry);
  if (type == fs::file_type::directory) return static_cast<void>(create_directory(to));
  if (type == fs::file_type::symlink) return create_symlink(spellings_.moved(read_symlink(from), copy.folder()), to);
  const auto source = std::ranges::lower_bound(sources_, entry, {}, &SourceFile::path);
  const bool is_source = source != sources_.end() && source->path == entry;
  if (is_source || naming_the_root_.contains(entry)) {
    std::string text = is_source ? source->text : read_file(from, UINT64_MAX);
    if (edited.contains(entry)) text = edited.at(entry);
    if (!(std::ofstream(to, std::ios::binary) << spellings_.moved(text, copy.folder())).flush())
      throw OutputError(fmt::format("cannot write {}: {}", to.string(), system_error_text()));
  } else {
    copy_whole(from, to);
  }
  permissions(to, status(from).permissions());
  if (!is_source) last_write_time(to, last_write_time(from));
}

SourceTree::Paths SourceTree::changes_in_first() {
  Stamps now;
  for (const fs::path& path :
       fs::recursive_directory_iterator(first_.folder(), fs::directory_options::skip_permission_denied))
    now[path.lexically_relative(first_.folder())] = is_symlink(path) ? "link" : change_stamp(path);
  Stamps differing;
  std::ranges::set_symmetric_difference(now, stamps_, std::inserter(differing, differing.end()));
  stamps_ = std::move(now);
  Paths changed;
  for (const auto& [path, stamp] : differing) changed.insert(changed.end(), path);
  return changed;
}

void SourceTree::note_build() {
  built_ = changes_in_first();
  for (const fs::path& path : built_) unshared_.insert(path);
  std::erase_if(sources_, [&](const SourceFile& source) { return built_.contains(source.path); });
}

void SourceTree::note_runs() {
  for (const fs::path& path : changes_in_first()) {
    unshared_.insert(path);
    const bool is_cache = !is_authors(root_, path) || path.extension() == ".pyc";
    if (built_.contains(path) || is_cache) continue;
    if (!is_directory(first_.folder() / path)) {
      written_by_runs_.insert(path);
    } else if (!entries_.contains(path)) {
      made_by_runs_.insert(path);
    }
  }
}

std::unique_ptr<TreeCopy> SourceTree::copy(const EditedFiles& edited) const {
  return reported_as<OutputError>([&] {
    auto made = std::make_unique<TreeCopy>(root_, work_folder_);
    for (const auto& [entry, type] : entries_) {
      if (type != fs::file_type::regular || unshared_.contains(entry)) {
        copy_entry(entry, *made, edited);
      } else {
        create_hard_link(first_.folder() / entry, made->folder() / entry);
      }
    }
    return made;
  });
}

void SourceTree::undo_runs(const TreeCopy& copy) const {
  reported_as<OutputError>([&] {
    for (const fs::path& folder : made_by_runs_) remove_all(copy.folder() / folder);
    for (const fs::path& file : written_by_runs_) {
      remove(copy.folder() / file);
      if (entries_.contains(file) && exists((copy.folder() / file).parent_path())) copy_entry(file, copy, {});
    }
  });
}

Command SourceTree::in_copy(Command command, const TreeCopy& copy) const {
  for (std::string& word : command.words) word = spellings_.moved(word, copy.folder());
  for (char** entry = environ; *entry; ++entry) {
    const std::string setting = *entry;
    const std::size_t equals = setting.find('=');
    if (const std::string there = spellings_.moved(setting, copy.folder());
        there != setting && equals != std::string::npos)
      command.environment[setting.substr(0, equals)] = there.substr(equals + 1);
  }
  command.environment["GIT_CEILING_DIRECTORIES"] = canonical(work_folder_);  // It may lie in the user's repository.
  command.folder = command.environment["PWD"] = copy.folder();
  return command;
}

std::string SourceTree::in_users_tree(const std::string& text, const TreeCopy& copy) const {
  return boost::replace_all_copy(text, copy.folder().string(), root_.string());
}

}  // namespace warpsweep::constants
