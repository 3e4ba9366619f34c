#include "capture/kernel_record.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <numeric>
#include <span>

#include "capture/fingerprint.h"
#include "capture/folder_lock.h"

namespace warpsweep::capture {
namespace {

// Zeros at first, and the same in every process. Null where that fails, with the cause in errno.
template <class Item>
Item* shared_item(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return nullptr;
  errno = posix_fallocate(file, 0, sizeof(Item));
  void* const memory =
      errno == 0 ? mmap(nullptr, sizeof(Item), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<Item*>(memory);
}

RunTally& run_tally() {
  static auto* const shared = shared_item<RunTally>(run_folder() / run_tally_file);
  static RunTally own;
  return shared ? *shared : own;
}

std::atomic_ref<std::uint64_t> program_ns() { return std::atomic_ref(run_tally().time_ns); }

std::atomic<std::uint64_t> launch_count = 0;

void note_write_error(int cause) {
  int none = 0;
  std::atomic_ref(run_tally().write_error).compare_exchange_strong(none, cause);
}

const std::vector<PartOrders>& parts_of(const std::string& id) {
  static const auto& none = *new std::vector<PartOrders>;
  const auto found = orders().kernels.find(id);
  return found == orders().kernels.end() ? none : found->second;
}

}  // namespace

void append_line(const char* file, const std::string& line) {
  if (!(std::ofstream(run_folder() / file, std::ios::app) << line + '\n').flush()) note_write_error(errno);
}

void report_problem(const std::string& text) { append_line(problems_file, text); }

void Ticket::add_time(std::uint64_t time_ns) const {
  if (*gate == Gate::seems_so && time_ns < gate_patience_ns) *gate = Gate::surely;
  if (*gate == Gate::no) program_ns() += time_ns;
  std::atomic_ref(*band_ns) += time_ns;
  std::atomic_ref(tally->time_ns) += time_ns;
  std::atomic_ref(tally->squares_ns2) += static_cast<double>(time_ns) * static_cast<double>(time_ns);
  ++std::atomic_ref(tally->timed_launches);
  std::atomic_ref(tally->latest_ns) = time_ns;
  // If two processes cross here, either launch will do.
  if (!can_be_held || time_ns <= std::atomic_ref(tally->longest_ns)) return;
  std::atomic_ref(tally->longest_ns) = time_ns;
  std::atomic_ref(tally->longest_launch) = in_class;
}

KernelRecord& KernelRecord::of(const RecordedLaunch& outline, std::string_view code) {
  static std::mutex mutex;
  static auto& records = *new std::map<std::string, KernelRecord>;
  const std::string id = fingerprint_of((outline.kernel + '\n' + outline.device + '\n').append(code)).text();
  const std::scoped_lock lock(mutex);
  return records.try_emplace(id, outline, id).first->second;
}

KernelRecord::KernelRecord(const RecordedLaunch& outline, std::string identity)
    : id(std::move(identity)),
      is_wanted(Pattern(orders().rule.kernel_pattern).matches(outline)),
      parts(parts_of(id)),
      folder_(run_folder() / id) {
  std::error_code failure;
  create_directory(folder_, failure);
  tally_ = shared_item<Tally>(folder_ / tally_file);
  if (tally_) return;
  note_write_error(failure ? failure.value() : errno);
  tally_ = new Tally;  // The program goes on all the same.
}

void KernelRecord::describe(RecordedLaunch first, Site site) const {
  first.site = std::move(site);
  const FolderLock among_processes(folder_);
  if (!write_launch(folder_ / first_launch_file, first)) note_write_error(errno);
}

ClassTally& KernelRecord::class_of(const Geometry& geometry) {
  const std::scoped_lock lock(mutex_);
  ClassTally*& known = classes_[geometry];
  if (known) return *known;
  const FolderLock among_processes(folder_);
  const auto taken = std::span(tally_->classes).first(tally_->class_count);
  if (const auto found = std::ranges::find(taken, geometry, &ClassTally::geometry); found != taken.end()) {
    known = &*found;
  } else if (taken.size() < Tally::most_classes) {
    known = &tally_->classes.at(taken.size());
    known->geometry = geometry;
    ++tally_->class_count;
  } else {
    known = &tally_->rest;
    const Sizes before = known->launches == 0 ? geometry.threads : known->geometry.threads;
    known->geometry = geometry;
    std::ranges::transform(before, geometry.threads, known->geometry.threads.begin(),
                           [](std::int64_t a, std::int64_t b) { return std::gcd(a, b); });
  }
  return *known;
}

Ticket KernelRecord::count(const Geometry& geometry) {
  ClassTally& tally = class_of(geometry);
  ++launch_count;
  return {&tally,
          &tally_->band_ns.at(geometry.band()),
          ++std::atomic_ref(tally.launches),
          ++std::atomic_ref(tally_->band_launches.at(geometry.band())),
          ++std::atomic_ref(tally_->launches),
          &tally_->gate};
}

void KernelRecord::uncount(const Ticket& ticket) {
  --std::atomic_ref(ticket.tally->launches);
  --std::atomic_ref(tally_->band_launches.at(ticket.band_ns - tally_->band_ns.data()));
  --std::atomic_ref(tally_->launches);
}

std::uint64_t launches_so_far() { return launch_count; }

double program_us() { return static_cast<double>(program_ns()) / 1000; }

double time_us_in(const Tally& tally, std::optional<std::size_t> band) {
  return static_cast<double>(band ? tally.band_ns.at(*band) : std::reduce(tally.band_ns.begin(), tally.band_ns.end())) /
         1000;
}

}  // namespace warpsweep::capture
