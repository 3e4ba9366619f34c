#pragma once

#include <mutex>

#include "capture/recording.h"

namespace warpsweep::capture {

// To a file of the run's folder. A failure counts as one of the run.
void append_line(const char* file, const std::string& line);
// Tells the user why a library cannot do its work.
void report_problem(const std::string& text);

// A launch that was counted. Its time is known later.
struct Ticket {
  ClassTally* tally = nullptr;
  std::uint64_t* band_ns = nullptr;
  std::uint64_t in_class = 0;  // Each of these counts from 1.
  std::uint64_t in_band = 0;
  std::uint64_t in_kernel = 0;
  Gate* gate = nullptr;
  bool can_be_held = true;  // Otherwise a later run is not sent for this launch.

  void add_time(std::uint64_t time_ns) const;
};

// A kernel's folder, as a capture library sees it inside the user's program. Any thread may use it.
class KernelRecord {
 public:
  // Kernels with the same name, device and code share one, which lives as long as the process.
  static KernelRecord& of(const RecordedLaunch& outline, std::string_view code);
  KernelRecord(const RecordedLaunch& outline, std::string identity);

  Ticket count(const Geometry& geometry);
  void uncount(const Ticket& ticket);  // A launch that the driver refused.
  void describe(RecordedLaunch first, Site site) const;

  const std::string id;  // The same in every run.
  const bool is_wanted;  // By --kernel.
  const std::vector<PartOrders>& parts;
  Tally& tally() const { return *tally_; }

 private:
  ClassTally& class_of(const Geometry& geometry);

  std::filesystem::path folder_;
  Tally* tally_;
  std::mutex mutex_;
  std::map<Geometry, ClassTally*> classes_;
};

std::uint64_t launches_so_far();  // In this process.
double program_us();              // Of all its kernels so far.

// Of a kernel's launches so far. Without a band, of all.
double time_us_in(const Tally& tally, std::optional<std::size_t> band);

}  // namespace warpsweep::capture
