#pragma once

#include <functional>

#include "capture/held_launch.h"
#include "capture/orders.h"

namespace warpsweep::capture {

// One saved launch, which stands for a band of a kernel's launches.
struct Entry {
  std::string kernel;
  std::size_t band = 0;
  double time_us = 0;
  bool is_telling = false;                     // Its outputs can show a wrong shape.
  std::map<std::string, std::uint64_t> blobs;  // Each with the bytes that count against --max-bytes.
};

struct RefusalRecord {
  std::string why;
  bool may_pass = false;
};

// All that a build read, as it was then. A program may rewrite or remove its headers afterwards.
struct ProgramSource {
  std::vector<SourceUnit> units;  // Empty where it is not known.
  Headers headers;                // Every file that an #include could mean, whichever the compiler took.
  std::string fingerprint;        // Of all that, or else of the binary.
  std::string binary_options;     // With which the program built a binary that it loaded.
};

// The folder of the saved launches, for all the processes and runs of a program. Equal data is kept once.
class Store {
 public:
  explicit Store(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  std::vector<Entry> entries() const;
  std::optional<Entry> entry(const std::string& kernel, std::size_t band) const;
  std::optional<RecordedLaunch> launch_of(const Entry& entry) const;
  std::optional<RefusalRecord> refusal_of(const std::string& kernel) const;  // The latest.
  std::filesystem::path path_of(const Blob& blob) const { return folder_ / blob.file; }
  std::filesystem::path code_of(const std::string& kernel) const { return folder_ / (kernel + ".code"); }
  // The copies of its source's headers lie under this as the originals did under the root. It may be missing.
  std::filesystem::path headers_of(const std::string& kernel) const { return folder_ / (kernel + ".headers"); }
  // As text, or packed as the program had it. The file may be missing.
  std::filesystem::path ptx_of(const std::string& kernel) const { return folder_ / (kernel + ".ptx"); }

  // The time for which an entry stands. Where room is short, those that stand for less give way.
  using Worth = std::function<double(const Entry&)>;
  // In place of the band's entry. The launch's blobs are named already. Throws a Refusal.
  void add(Entry entry, HeldLaunch& held, const Worth& worth) const;
  void refuse(const std::string& kernel, const std::exception& why) const;

  // A binary goes by its fingerprint.
  void note_binary(const std::string& binary, const ProgramSource& source) const;
  std::optional<ProgramSource> source_of_binary(const std::string& binary) const;
  KnownBinaries known_binaries() const;

 private:
  std::filesystem::path record_of(const Entry& entry) const;
  void write_blob(HeldLaunch& held, std::size_t buffer, Moment moment) const;
  void write_ledger(const std::vector<Entry>& entries) const;

  std::filesystem::path folder_;
};

Blob blob_for(const Fingerprint& fingerprint, std::uint64_t bytes);

}  // namespace warpsweep::capture
