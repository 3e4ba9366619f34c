// A handover is data that the device hands back to the program's host code. Two builds of a program have the same
// answers if their handovers are the same.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "capture/fingerprint.h"

namespace warpsweep::capture {

// Rows of host memory, with gaps between them. A pitch of 0 means no gap.
struct HostRows {
  const char* start = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  HostRows moved_by(std::size_t bytes, std::size_t row_count, std::size_t slice_count) const;
};

// Within the program, from any thread.
bool records_handovers();  // From its first launch on, where the orders ask for that.
void record_handover(const HostRows& data);
// `read` is called only for data that is new, and for which --max-bytes has room.
void record_handover(Fingerprint fingerprint, std::uint64_t bytes, const std::function<void(std::span<char>)>& read);
// `how` continues "The program takes data from the device ...".
void report_unseen_handover(const std::string& how);
void report_overrun();  // A kernel wrote past the end of a buffer.

struct Handover {
  std::string file;  // In the store, where equal data has one name. It is missing where there was no room.
  std::uint64_t bytes = 0;

  auto operator<=>(const Handover&) const = default;
};

struct Handovers {
  std::vector<Handover> seen;  // In their order.
  std::optional<std::string> unseen;
  bool has_overrun = false;
};

Handovers read_handovers(const std::filesystem::path& run_folder);

}  // namespace warpsweep::capture
