#pragma once

#include <chrono>
#include <string>

namespace warpsweep {

inline double monotonic_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// "2026-12-25T11:12:40.123Z"
std::string utc_timestamp();

// "2026-12-25-121240"
std::string local_time_for_names();

// Adds the seconds of its life to a total.
class TimeSpent {
 public:
  explicit TimeSpent(double& total_s) : total_s_(total_s) {}
  TimeSpent(const TimeSpent&) = delete;
  TimeSpent& operator=(const TimeSpent&) = delete;
  ~TimeSpent() { total_s_ += monotonic_s() - start_s_; }

 private:
  double& total_s_;
  double start_s_ = monotonic_s();
};

}  // namespace warpsweep
