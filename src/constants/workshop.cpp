#include "constants/workshop.h"

#include <fstream>
#include "base/clock.h"
#include "base/error.h"
#include "capture/held_launch.h"
#include "plan/status.h"

namespace warpsweep::constants {
namespace {

// The digest is a plain number, so it counts only where numbers do.
std::string text_or_digest(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  capture::Fingerprint all;
  std::string piece(capture::piece_bytes, '\0');
  for (std::uint64_t offset = 0; file; offset += piece.size()) {
    piece.resize(file.read(piece.data(), std::ssize(piece)).gcount());
    if (offset == 0 && !file && piece.find('\0') == std::string::npos) return piece;
    all.add(piece, offset);
  }
  return std::to_string(all.sum);
}

}  // namespace

Workshop::Workshop(const BuildRequest& request, const std::filesystem::path& out_folder,
                   const std::filesystem::path& work_folder)
    : build_(request.build),
      work_folder_(work_folder),
      tree_(request.source, out_folder, work_folder),
      store_(work_folder, "handovers-") {
  const double start_s = monotonic_s();
  try {
    build_in(tree_.first(), std::numeric_limits<double>::infinity());
  } catch (const RowFailure& failure) {
    throw LocatedError("--build", failure.what());
  }
  first_build_s_ = monotonic_s() - start_s;
  tree_.note_build();
}

Execution Workshop::execute_in(const TreeCopy& copy, const Command& command, Status on_failure, double timeout_s,
                               int input) const {
  try {
    return execute(command, on_failure, timeout_s, {}, input);
  } catch (const RowFailure& failure) {
    throw RowFailure(failure.status, tree_.in_users_tree(failure.what(), copy));
  }
}

void Workshop::build_in(const TreeCopy& copy, double timeout_s) const {
  execute_in(copy, tree_.in_copy({{"sh", "-c", build_}}, copy), Status::compile_error, timeout_s, -1);
}

std::unique_ptr<TreeCopy> Workshop::build(const Changes& changes, double timeout_s) const {
  auto copy = tree_.copy(edited_files(changes, tree_.sources()));
  build_in(*copy, timeout_s);
  return copy;
}

Outcome Workshop::run(const TreeCopy& copy, const std::vector<std::string>& program, const Descriptor& input,
                      std::uint64_t max_bytes, double timeout_s) {
  ++runs_;
  tree_.undo_runs(copy);
  const ScratchFolder recording(work_folder_, "run-");
  const capture::Orders orders{capture::Task::hand_over, {.max_bytes = max_bytes}, store()};
  const Execution done = execute_in(copy, watched(tree_.in_copy({program}, copy), orders, recording.path()),
                                    Status::fault, timeout_s, input.number());
  const ProgramProfile profile = read_profile(recording.path());
  if (profile.write_failure) throw OutputError(*profile.write_failure);
  Answers answers{capture::read_handovers(recording.path()), {{"", tree_.in_users_tree(done.output, copy)}}};
  for (const std::filesystem::path& file : tree_.written_by_runs())
    answers.texts[file] = tree_.in_users_tree(text_or_digest(copy.folder() / file), copy);
  return {kernel_uses_in(profile), profile.total_us(), done.wall_us / 1e6, std::move(answers)};
}

void Workshop::keep_data_so_far() {
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(store())) kept_data_.insert(file);
}

void Workshop::drop_later_data() const {
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(store())) {
    if (!kept_data_.contains(file)) remove(file);
  }
}

}  // namespace warpsweep::constants
