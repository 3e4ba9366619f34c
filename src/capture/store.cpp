#include "capture/store.h"

#include <algorithm>
#include <future>
#include <ranges>

#include "capture/folder_lock.h"
#include "capture/json_forms.h"

namespace warpsweep::capture {

WARPSWEEP_JSON_FORM(Entry, kernel, band, time_us, is_telling, blobs)  // NOLINT(misc-use-internal-linkage)
WARPSWEEP_JSON_FORM(RefusalRecord, why, may_pass)                     // NOLINT(misc-use-internal-linkage)
WARPSWEEP_JSON_FORM(ProgramSource, units, headers, fingerprint)       // NOLINT(misc-use-internal-linkage)

namespace {

constexpr const char* blob_ending = ".data";
constexpr const char* source_ending = ".source";

Refusal unwritten(int cause) {
  return Refusal{"its data could not be written: " + std::generic_category().message(cause)};
}

std::uint64_t bytes_in(const std::vector<Entry>& entries) {
  std::map<std::string, std::uint64_t> blobs;
  for (const Entry& entry : entries) {
    for (const auto& [file, bytes] : entry.blobs) blobs[file] = std::max(blobs[file], bytes);
  }
  std::uint64_t sum = 0;
  for (const auto& [file, bytes] : blobs) sum += bytes;
  return sum;
}

// The newcomer is last. Those that are worth about as much stay, or they would push each other out in turn.
void make_room(std::vector<Entry>& entries, const Store::Worth& worth) {
  constexpr double clearly = 1.25;
  const std::uint64_t room = orders().rule.max_bytes;
  if (bytes_in(entries) <= room) return;
  const Entry newcomer = entries.back();
  entries.pop_back();
  std::multimap<double, Entry> by_worth;
  for (const Entry& entry : entries) by_worth.emplace(worth(entry), entry);
  entries = {newcomer};
  const double least_safe = worth(newcomer) / clearly;
  for (const auto& [its_worth, entry] : std::views::reverse(by_worth)) {
    entries.push_back(entry);
    if (bytes_in(entries) <= room) continue;
    if (its_worth >= least_safe) {
      throw PassingRefusal("its buffers, " + std::to_string(bytes_in({newcomer})) +
                           " bytes, do not fit in what costlier kernels leave of --max-bytes");
    }
    entries.pop_back();
  }
}

// 0, or the system's error.
int write_at(int file, std::string_view bytes, std::uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno != EINTR) return errno;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
    offset += std::max<ssize_t>(written, 0);
  }
  return 0;
}

// The next pieces are read from the device while the last ones are written.
void copy_out(HeldLaunch& held, std::size_t buffer, Moment moment, int file) {
  const std::uint64_t bytes = held.launch.arguments.at(buffer).bytes;
  std::array<std::string, 4> pieces;
  std::array<std::future<int>, pieces.size()> writes;
  const auto finish = [](std::future<int>& write) {
    if (const int cause = write.valid() ? write.get() : 0; cause != 0) throw unwritten(cause);
  };
  for (std::uint64_t offset = 0; offset < bytes; offset += piece_bytes) {
    const std::size_t turn = offset / piece_bytes % pieces.size();
    finish(writes.at(turn));
    std::string& piece = pieces.at(turn);
    piece.resize(std::min<std::uint64_t>(piece_bytes, bytes - offset));
    held.read(buffer, moment, offset, piece);
    writes.at(turn) = std::async(bytes > piece_bytes ? std::launch::async : std::launch::deferred, write_at, file,
                                 std::string_view(piece), offset);
  }
  std::ranges::for_each(writes, finish);
}

void write_once(const std::filesystem::path& path, const std::string& bytes) {
  if (bytes.empty() || exists(path)) return;
  const std::filesystem::path draft = path.string() + ".part";
  if (!(std::ofstream(draft, std::ios::binary) << bytes).flush()) throw unwritten(errno);
  rename(draft, path);
}

}  // namespace

Blob blob_for(const Fingerprint& fingerprint, std::uint64_t bytes) {
  return {fingerprint.text() + "-" + std::to_string(bytes) + blob_ending, fingerprint.set_bits == 0};
}

std::vector<Entry> Store::entries() const {
  return read_record<std::vector<Entry>>(folder_ / "ledger").value_or(std::vector<Entry>());
}

std::optional<Entry> Store::entry(const std::string& kernel, std::size_t band) const {
  for (Entry& each : entries()) {
    if (each.kernel == kernel && each.band == band) return std::move(each);
  }
  return std::nullopt;
}

std::filesystem::path Store::record_of(const Entry& entry) const {
  return folder_ / (entry.kernel + "-" + std::to_string(entry.band) + ".launch");
}

std::optional<RecordedLaunch> Store::launch_of(const Entry& entry) const { return read_launch(record_of(entry)); }

std::optional<RefusalRecord> Store::refusal_of(const std::string& kernel) const {
  return read_record<RefusalRecord>(folder_ / (kernel + ".refusal"));
}

void Store::refuse(const std::string& kernel, const std::exception& why) const {
  const FolderLock lock(folder_);
  write_record(folder_ / (kernel + ".refusal"),
               RefusalRecord{why.what(), dynamic_cast<const PassingRefusal*>(&why) != nullptr});
}

void Store::note_binary(const std::string& binary, const ProgramSource& source) const {
  const FolderLock lock(folder_);
  write_record(folder_ / (binary + source_ending), source);
}

std::optional<ProgramSource> Store::source_of_binary(const std::string& binary) const {
  return read_record<ProgramSource>(folder_ / (binary + source_ending));
}

KnownBinaries Store::known_binaries() const {
  KnownBinaries known;
  std::error_code ignored;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder_, ignored)) {
    if (const auto source = path.extension() == source_ending ? source_of_binary(path.stem()) : std::nullopt)
      known[path.stem()] = source->fingerprint;
  }
  return known;
}

void Store::write_blob(HeldLaunch& held, std::size_t buffer, Moment moment) const {
  const RecordedArgument& argument = held.launch.arguments.at(buffer);
  const Blob blob = moment == Moment::before ? argument.before : argument.after.value_or(argument.before);
  if (exists(path_of(blob))) return;
  const std::filesystem::path draft = folder_ / (std::string("draft") + blob_ending);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(draft.c_str(), "we"), std::fclose);
  // Zeros take no room on the disk.
  if (!file || ftruncate(fileno(file.get()), static_cast<off_t>(argument.bytes)) != 0) throw unwritten(errno);
  if (!blob.is_zero) copy_out(held, buffer, moment, fileno(file.get()));
  rename(draft, path_of(blob));
}

// Data that no entry names is removed.
void Store::write_ledger(const std::vector<Entry>& entries) const {
  if (!write_record(folder_ / "ledger", entries)) throw unwritten(errno);
  std::set<std::string> named;
  for (const Entry& entry : entries) {
    for (const auto& [file, bytes] : entry.blobs) named.insert(file);
  }
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder_)) {
    if (path.extension() == blob_ending && !named.contains(path.filename())) remove(path);
  }
}

void Store::add(Entry entry, HeldLaunch& held, const Worth& worth) const {
  const std::vector<RecordedArgument>& arguments = held.launch.arguments;
  for (const RecordedArgument& argument : arguments) {
    if (argument.after) entry.blobs.try_emplace(argument.after->file, 0);
    if (argument.has_data()) entry.blobs[argument.before.file] = argument.before.is_zero ? 0 : argument.bytes;
  }
  const FolderLock lock(folder_);
  const std::vector<Entry> before = entries();
  std::vector<Entry> kept = before;
  std::erase_if(kept, [&](const Entry& each) { return each.kernel == entry.kernel && each.band == entry.band; });
  kept.push_back(entry);
  make_room(kept, worth);
  try {
    held.complete_description();
    write_once(code_of(entry.kernel), held.code());
    for (const auto& [path, text] : held.headers()) {
      const std::filesystem::path copy = headers_of(entry.kernel) / std::filesystem::path(path).relative_path();
      create_directories(copy.parent_path());
      write_once(copy, text + '\n');  // An empty one must be there too.
    }
    write_once(ptx_of(entry.kernel), held.ptx());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].has_data()) write_blob(held, i, Moment::before);
      if (arguments[i].after) write_blob(held, i, Moment::now);
    }
    if (!write_launch(record_of(entry), held.launch)) throw unwritten(errno);
  } catch (const std::exception&) {
    std::filesystem::remove(folder_ / (std::string("draft") + blob_ending));
    write_ledger(before);
    throw;
  }
  write_ledger(kept);
}

}  // namespace warpsweep::capture
