#include "capture/handovers.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <fstream>

#include "capture/kernel_record.h"
#include "capture/orders.h"
#include "capture/store.h"

namespace warpsweep::capture {
namespace {

constexpr const char* handovers_file = "handovers";
constexpr const char* unseen_file = "unseen-handover";
constexpr const char* overrun_file = "overrun";

void keep_data(const std::filesystem::path& path, std::string_view data) {
  const std::filesystem::path draft = path.string() + "." + std::to_string(gettid());
  std::error_code ignored;  // Data that is missing can still be found equal.
  if ((std::ofstream(draft, std::ios::binary) << data).flush()) rename(draft, path, ignored);
  remove(draft, ignored);
}

// Gives the path under which the data is wanted, if it is.
std::optional<std::filesystem::path> list_handover(Fingerprint fingerprint, std::uint64_t bytes) {
  constexpr std::uint64_t least_file_bytes = 64 << 10;  // So that small ones cannot fill a disk's table of files.
  static std::atomic<std::uint64_t> kept_bytes = 0;
  const std::string file = blob_for(fingerprint, bytes).file;
  append_line(handovers_file, file + ' ' + std::to_string(bytes));
  std::filesystem::path path = std::filesystem::path(orders().store) / file;
  std::error_code ignored;
  if (exists(path, ignored) || kept_bytes + bytes > orders().rule.max_bytes) return std::nullopt;
  kept_bytes += std::max(bytes, least_file_bytes);
  return path;
}

HostRows with_pitches(HostRows data) {
  if (data.row_pitch == 0) data.row_pitch = data.row_bytes;
  if (data.slice_pitch == 0) data.slice_pitch = data.rows * data.row_pitch;
  return data;
}

}  // namespace

HostRows HostRows::moved_by(std::size_t bytes, std::size_t row_count, std::size_t slice_count) const {
  HostRows moved = with_pitches(*this);
  moved.start += bytes + row_count * moved.row_pitch + slice_count * moved.slice_pitch;
  return moved;
}

bool records_handovers() { return orders().task == Task::hand_over && launches_so_far() > 0; }

void record_handover(const HostRows& data) {
  std::string joined;
  for (std::size_t row = 0, count = data.rows * data.slices; count > 1 && row < count; ++row)
    joined.append(data.moved_by(0, row % data.rows, row / data.rows).start, data.row_bytes);
  const std::string_view all = data.rows * data.slices == 1 ? std::string_view(data.start, data.row_bytes) : joined;
  if (const auto path = list_handover(fingerprint_of(all), all.size())) keep_data(*path, all);
}

void record_handover(Fingerprint fingerprint, std::uint64_t bytes, const std::function<void(std::span<char>)>& read) {
  const auto path = list_handover(fingerprint, bytes);
  if (!path) return;
  std::string data(bytes, '\0');
  read(data);
  keep_data(*path, data);
}

void report_unseen_handover(const std::string& how) {
  if (orders().task == Task::hand_over) append_line(unseen_file, how);
}

void report_overrun() { append_line(overrun_file, ""); }

Handovers read_handovers(const std::filesystem::path& run_folder) {
  Handovers all{.has_overrun = exists(run_folder / overrun_file)};
  std::ifstream list(run_folder / handovers_file);
  for (Handover each; list >> each.file >> each.bytes;) all.seen.push_back(each);
  if (std::string how; std::getline(std::ifstream(run_folder / unseen_file), how)) all.unseen = how;
  return all;
}

}  // namespace warpsweep::capture
