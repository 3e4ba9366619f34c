#pragma once

#include <atomic>
#include <chrono>

namespace warpsweep::capture {

// While one lives, the program waits for the library. Work that can be left out is, once that time has grown.
class Effort {
 public:
  explicit Effort(double weight = 1) : weight_(weight) {}
  Effort(const Effort&) = delete;
  Effort& operator=(const Effort&) = delete;
  ~Effort() { total_s() += weight_ * (running_s() - start_s_); }

  class Excused;

  static double spent_s() { return total_s(); }
  static double running_s() {
    static const auto start = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  static std::atomic<double>& total_s() {
    static std::atomic<double> seconds = 0;
    return seconds;
  }

  double weight_;
  double start_s_ = running_s();
};

// Within an effort: work that has to be done, and so does not count.
class Effort::Excused : Effort {
 public:
  Excused() : Effort(-1) {}
};

}  // namespace warpsweep::capture
