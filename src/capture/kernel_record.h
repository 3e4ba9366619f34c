#pragma once

#include <functional>
#include <iosfwd>
#include <stdexcept>

#include "capture/recording.h"

namespace warpsweep::capture {

// Why a launch cannot be saved. It continues "It was not saved: ...".
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Tells the user why a library cannot do its work.
void report_problem(const std::string& text);

// Unless the launch is refused already. Whatever the step throws becomes its refusal.
void attempt(RecordedLaunch& launch, const std::function<void()>& step);

// A kernel's folder, as a capture library sees it inside the user's program. Any thread may use it.
class KernelRecord {
 public:
  // Kernels with the same name, device and code share one, which lives as long as the process.
  static KernelRecord& of(const RecordedLaunch& launch, const std::string& code);

  struct Turn {
    bool is_first = false;
    bool is_chosen = false;
  };
  Turn count_launch(const auto& work_group) {
    std::uint64_t shape = 1;
    for (const std::uint64_t size : work_group) shape = shape << 20U | size;
    return count_packed(shape);
  }
  void add_time(std::uint64_t time_ns);

  void record_first(const RecordedLaunch& launch) const { write_launch(folder_ / first_launch_file, launch); }
  void record_chosen(const RecordedLaunch& launch) const;  // With a refusal, its data is deleted.

  // These throw Refusal.
  static void require_room(std::uint64_t bytes);
  static void claim_room(std::uint64_t bytes);
  void save(const std::string& file, const std::function<void(std::ostream&)>& write) const;

  KernelRecord(const RecordedLaunch& launch, std::filesystem::path folder);

 private:
  Turn count_packed(std::uint64_t shape);

  std::filesystem::path folder_;
  Tally* tally_;
  std::uint64_t chosen_launch_;  // 0 where none is.
};

}  // namespace warpsweep::capture
