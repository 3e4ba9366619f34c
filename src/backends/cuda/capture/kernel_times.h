#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <variant>

#include "capture/kernel_record.h"

// The card's own stamps of each kernel's start and end, which CUPTI delivers later and in batches.
namespace warpsweep::cuda {

void start_timing();
void take_times();  // Of the launches that have ended.

// The launches of one symbol that await their times. Those of equal sizes are taken to end in their order, which holds
// for graphs too.
class TimeQueue {
 public:
  // A launch of the program's, or one of the library's.
  using Recipient = std::variant<capture::Ticket, std::shared_ptr<std::atomic<std::uint64_t>>>;

  // A launch that nobody awaits is counted in the record that came first.
  static TimeQueue& of(const std::string& symbol, capture::KernelRecord& record);
  explicit TimeQueue(capture::KernelRecord& record) : record_(record) {}

  void expect(const capture::Geometry& geometry, Recipient recipient);
  void forget_last(const capture::Geometry& geometry);  // The driver refused it.
  void deliver(const capture::Geometry& geometry, std::uint64_t time_ns);

 private:
  capture::KernelRecord& record_;
  std::mutex mutex_;  // The driver is never called under it.
  std::map<capture::Geometry, std::deque<Recipient>> waiting_;
};

}  // namespace warpsweep::cuda
