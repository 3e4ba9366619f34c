#pragma once

#include <map>
#include <span>
#include <stdexcept>

#include "capture/fingerprint.h"
#include "capture/recording.h"

namespace warpsweep::capture {

// Why a launch cannot be saved or tried. It continues "It was not saved: ...".
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One that need not hold for another launch, or in another run.
struct PassingRefusal : Refusal {
  using Refusal::Refusal;
};

Refusal lack_of_room(std::uint64_t bytes);  // For buffers of that size.

// Throws that where one launch's buffers are more than --max-bytes.
void require_room(std::uint64_t bytes);

using Headers = std::map<std::string, std::string>;  // Their texts, by their absolute and normal paths.

enum class Moment : std::uint8_t { before, now };

// What the launch is held for. Either way the program's own launch follows, on the program's own data.
enum class Purpose : std::uint8_t {
  saving,
  trial,
  learning,  // As for saving, but only to see which arrays it writes.
};

// A launch that the program is about to make, with its device idle and a copy of all the memory that it can reach.
// A back end makes one. Buffers go by their place among the arguments, and every function may throw a Refusal.
class HeldLaunch {
 public:
  HeldLaunch() = default;
  HeldLaunch(const HeldLaunch&) = delete;
  HeldLaunch& operator=(const HeldLaunch&) = delete;
  virtual ~HeldLaunch() = default;

  RecordedLaunch launch;

  virtual void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<char> bytes) = 0;
  virtual Fingerprint fingerprint(std::size_t buffer, Moment moment);

  // For saving.
  virtual void narrow_down(std::uint64_t /*time_ns*/) {}  // Its buffers, once the launch has ended.
  virtual std::string code() const = 0;
  virtual Headers headers() const { return {}; }
  virtual std::string ptx() const { return ""; }
  virtual void complete_description() {}  // With what is too dear to find out for a launch that is not kept.

  // For trials.
  virtual void restore(std::size_t buffer) = 0;
  virtual bool spoil(std::size_t buffer) = 0;  // False where the kernel may read it in another way.
  // After a trial and all its restoring. False where it wrote to memory of which there is no copy.
  virtual bool is_as_before() { return true; }
  // Waits for it, and gives its time in nanoseconds. None where the driver refuses the sizes.
  virtual std::optional<std::uint64_t> run(const Geometry& geometry) = 0;
  // The same with the proposal's other code. None too where that cannot be had.
  virtual std::optional<std::uint64_t> run_other_code(const Geometry& geometry, const Proposal& proposal) = 0;
};

constexpr std::size_t piece_bytes = 16 << 20;  // Of a buffer that passes through the host.
constexpr std::uint8_t spoiling_byte = 0x5a;

}  // namespace warpsweep::capture
