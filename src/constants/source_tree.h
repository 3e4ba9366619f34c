// Copies of the user's source tree, which itself is only ever read.
#pragma once

#include <memory>
#include <set>

#include "base/command.h"
#include "base/scratch_folder.h"
#include "constants/patch.h"
#include "constants/root_spellings.h"

namespace warpsweep::constants {

bool starts_as_text(const std::filesystem::path& file);

// It lies among links to the tree's neighbours, so that ../common still leads there.
class TreeCopy {
 public:
  TreeCopy(const std::filesystem::path& root, const std::filesystem::path& work_folder);

  const std::filesystem::path& folder() const { return folder_; }

 private:
  ScratchFolder scratch_;
  std::filesystem::path folder_;
};

// The first copy has every file. A later one shares with it all that is no source, and that the first build and run
// left alone. Within a copy, the tree's own path leads to the copy: in text files, in links and in commands. All of it
// throws InputError or OutputError.
class SourceTree {
 public:
  // `out_folder` is left out, if it lies in the tree.
  SourceTree(const std::filesystem::path& root, const std::filesystem::path& out_folder,
             std::filesystem::path work_folder);

  const std::filesystem::path& root() const { return root_; }
  std::vector<std::filesystem::path> links() const;
  const TreeCopy& first() const { return first_; }
  // Each once, and in this order, when the first copy has been built and when it has been run.
  void note_build();
  void note_runs();

  const std::vector<SourceFile>& sources() const { return sources_; }  // Without those that the build writes.
  std::unique_ptr<TreeCopy> copy(const EditedFiles& edited) const;     // From any thread.
  const std::set<std::filesystem::path>& written_by_runs() const { return written_by_runs_; }
  void undo_runs(const TreeCopy& copy) const;  // A program may overwrite its input, or keep a cache.

  Command in_copy(Command command, const TreeCopy& copy) const;
  std::string in_users_tree(const std::string& text, const TreeCopy& copy) const;

 private:
  using Paths = std::set<std::filesystem::path>;
  using Stamps = std::map<std::filesystem::path, std::string>;

  void list_files(const std::filesystem::path& out_folder);
  void read_file_of_tree(const std::filesystem::path& file);
  void copy_entry(const std::filesystem::path& entry, const TreeCopy& copy, const EditedFiles& edited) const;
  Paths changes_in_first();

  std::filesystem::path root_;
  RootSpellings spellings_;
  std::filesystem::path work_folder_;
  TreeCopy first_;
  std::map<std::filesystem::path, std::filesystem::file_type> entries_;
  std::vector<SourceFile> sources_;
  Paths naming_the_root_;
  Paths unshared_;
  Paths built_;
  Paths written_by_runs_;
  Paths made_by_runs_;  // Folders.
  Stamps stamps_;       // Of the first copy.
};

}  // namespace warpsweep::constants
