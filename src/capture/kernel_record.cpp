#include "capture/kernel_record.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <map>
#include <mutex>

namespace warpsweep::capture {
namespace {

std::string setting(const char* variable) {
  const char* const text = std::getenv(variable);
  return text ? text : "";
}

// Zeros at first, and the same in every process. On a full disk it is this process's own.
template <class Item>
Item* shared_item(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  void* const memory = posix_fallocate(file, 0, sizeof(Item)) == 0
                           ? mmap(nullptr, sizeof(Item), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? new Item() : static_cast<Item*>(memory);
}

std::uint64_t number_in(const char* variable) { return std::strtoull(setting(variable).c_str(), nullptr, 10); }

std::filesystem::path path_of(const std::string& name) {
  return std::filesystem::path(setting(folder_variable)) / name;
}

std::atomic_ref<std::uint64_t> taken_bytes() {
  static auto* const taken = shared_item<std::uint64_t>(path_of("bytes"));
  return std::atomic_ref(*taken);
}

}  // namespace

void report_problem(const std::string& text) { std::ofstream(path_of(problems_file), std::ios::app) << text + '\n'; }

void attempt(RecordedLaunch& launch, const std::function<void()>& step) {
  try {
    if (launch.refusal.empty()) step();
  } catch (const std::exception& error) {
    launch.refusal = error.what();
  }
}

KernelRecord& KernelRecord::of(const RecordedLaunch& launch, const std::string& code) {
  static std::mutex mutex;
  static auto& records = *new std::map<std::string, KernelRecord>;  // A program may launch while it exits.
  const std::string identity =
      std::to_string(std::hash<std::string>()(launch.kernel + '\n' + launch.device + '\n' + code));
  const std::scoped_lock lock(mutex);
  return records.try_emplace(identity, launch, path_of(identity)).first->second;
}

KernelRecord::KernelRecord(const RecordedLaunch& launch, std::filesystem::path folder)
    : folder_(std::move(folder)),
      chosen_launch_(Pattern(setting(kernel_variable)).matches(launch) ? number_in(launch_variable) : 0) {
  std::error_code ignored;
  create_directory(folder_, ignored);
  tally_ = shared_item<Tally>(folder_ / tally_file);
}

KernelRecord::Turn KernelRecord::count_packed(std::uint64_t shape) {
  std::uint64_t first = 0;
  if (!std::atomic_ref(tally_->first_shape).compare_exchange_strong(first, shape) && first != shape)
    ++std::atomic_ref(tally_->launches_of_other_shapes);
  const std::uint64_t number = ++std::atomic_ref(tally_->launches);
  return {number == 1, number == chosen_launch_};
}

void KernelRecord::add_time(std::uint64_t time_ns) {
  std::atomic_ref(tally_->time_ns) += time_ns;
  ++std::atomic_ref(tally_->timed_launches);
}

void KernelRecord::record_chosen(const RecordedLaunch& launch) const {
  std::error_code ignored;
  for (std::size_t i = 0; i < launch.arguments.size() && !launch.refusal.empty(); ++i) {
    for (const bool is_after : {false, true}) remove(folder_ / data_file(i, is_after), ignored);
  }
  write_launch(folder_ / chosen_launch_file, launch);
}

void KernelRecord::require_room(std::uint64_t bytes) {
  if (taken_bytes() + bytes > number_in(bytes_variable))
    throw Refusal("its buffers, at least " + std::to_string(bytes) +
                  " bytes, do not fit in what is left of --max-bytes");
}

void KernelRecord::claim_room(std::uint64_t bytes) {
  // Another process may claim between the test and the sum.
  for (std::uint64_t taken = taken_bytes();;) {
    require_room(bytes);
    if (taken_bytes().compare_exchange_weak(taken, taken + bytes)) return;
  }
}

void KernelRecord::save(const std::string& file, const std::function<void(std::ostream&)>& write) const {
  std::ofstream stream(folder_ / file, std::ios::binary);
  write(stream);
  if (!stream.flush()) throw Refusal("its data could not be written: " + std::generic_category().message(errno));
}

}  // namespace warpsweep::capture
