#include "constants/workshop.h"

#include <fmt/format.h>

#include <fstream>
#include <limits>

#include "base/clock.h"
#include "base/error.h"
#include "capture/held_launch.h"
#include "constants/outside_watch.h"
#include "plan/status.h"

namespace warpsweep::constants {
namespace {

void add_file(Answers& answers, const std::string& name, const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  WrittenData data;
  std::string piece(capture::piece_bytes, '\0');
  while (file) {
    piece.resize(file.read(piece.data(), std::ssize(piece)).gcount());
    data.fingerprint.add(piece, data.bytes);
    data.bytes += piece.size();
  }
  const bool is_text = data.bytes == piece.size() && piece.find('\0') == std::string::npos;
  answers.texts[name] = is_text ? piece : "";
  answers.data[name] = is_text ? WrittenData{} : data;
}

}  // namespace

Workshop::Workshop(const BuildRequest& request, const std::string& program, const std::filesystem::path& out_folder,
                   const std::filesystem::path& work_folder)
    : build_(request.build),
      work_folder_(work_folder),
      tree_(request.source, out_folder, work_folder),
      store_(work_folder, "handovers-") {
  const OutsideWatch watch(tree_, {build_, program}, canonical(out_folder));
  const double start_s = monotonic_s();
  try {
    build_in(tree_.first(), std::numeric_limits<double>::infinity());
  } catch (const RowFailure& failure) {
    throw LocatedError("--build", failure.what());
  }
  first_build_s_ = monotonic_s() - start_s;
  if (const auto file = watch.written_file())
    throw LocatedError(
        "--build",
        fmt::format(
            "it wrote {}, which is outside the copy of --source; have it build within that folder, by relative paths",
            file->string()));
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
  Answers answers{capture::read_handovers(recording.path()),
                  {{"its output", done.output}},
                  {},
                  tree_.in_users_tree(done.errors, copy)};
  for (const std::filesystem::path& file : tree_.written_by_runs())
    add_file(answers, "./" + file.string(), copy.folder() / file);
  for (auto& [name, text] : answers.texts) text = tree_.in_users_tree(text, copy);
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
