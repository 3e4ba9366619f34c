#pragma once

#include <functional>

#include "base/files.h"
#include "constants/answers.h"
#include "constants/kernel_use.h"
#include "constants/source_tree.h"
#include "whole_program/execution.h"

namespace warpsweep::constants {

struct BuildRequest {
  std::filesystem::path source;
  std::string build;  // For a shell.
};

struct Outcome {
  KernelUses kernels;
  double total_us = 0;
  double wall_s = 0;
  Answers answers;
};

// Builds and runs a program in copies of its tree.
class Workshop {
 public:
  // Builds the first copy. Throws InputError where that fails, or writes outside the copy.
  Workshop(const BuildRequest& request, const std::string& program, const std::filesystem::path& out_folder,
           const std::filesystem::path& work_folder);

  SourceTree& tree() { return tree_; }
  const std::filesystem::path& store() const { return store_.path(); }  // Of the handovers.
  double first_build_s() const { return first_build_s_; }
  std::int64_t runs() const { return runs_; }

  // These two throw a RowFailure. Builds may run side by side.
  std::unique_ptr<TreeCopy> build(const Changes& changes, double timeout_s) const;
  Outcome run(const TreeCopy& copy, const std::vector<std::string>& program, const Descriptor& input,
              std::uint64_t max_bytes, double timeout_s);

  void keep_data_so_far();
  void drop_later_data() const;

 private:
  void build_in(const TreeCopy& copy, double timeout_s) const;
  Execution execute_in(const TreeCopy& copy, const Command& command, Status on_failure, double timeout_s,
                       int input) const;

  std::string build_;
  std::filesystem::path work_folder_;
  SourceTree tree_;
  ScratchFolder store_;
  std::set<std::filesystem::path> kept_data_;
  double first_build_s_ = 0;
  std::int64_t runs_ = 0;
};

}  // namespace warpsweep::constants
