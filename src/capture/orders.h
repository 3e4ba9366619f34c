#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "capture/proposal.h"

// What the main process asks of the capture libraries for one run of a program.
namespace warpsweep::capture {

// Every task times all launches.
enum class Task : std::uint8_t {
  time,
  survey,   // Saves the launches that seem to matter.
  save,     // Saves those that the orders name.
  confirm,  // Tries proposals on copies.
  apply,
  hand_over,  // Records the data that the device hands back to the host.
};

struct SavingRule {
  std::string kernel_pattern;           // A POSIX extended regular expression. Empty for every kernel.
  std::optional<std::uint64_t> launch;  // Of each kernel, from 1. Without it, launches are saved by their cost.
  std::uint64_t max_bytes = std::uint64_t{4} << 30U;
};

// One class of launch, as the survey saw it.
struct ClassOrders {
  Geometry geometry;
  std::uint64_t launches = 0;
  std::uint64_t longest_launch = 0;  // Its number in the class, from 1.
  bool matters = false;              // It is tried however long that takes.
  bool is_settled = false;           // `tune` tried it in the program.
  bool is_changed = false;           // And found it right and faster.
};

constexpr std::size_t most_candidates = 3;

// The classes for which one saved launch stands.
struct PartOrders {
  std::size_t band = 0;
  double total_us = 0;
  std::vector<ClassOrders> classes;  // A launch that is to be saved is the longest of the first.
  std::vector<Proposal> candidates;
  // The arguments that the kernel writes and never reads. A trial spoils them first, so that every write shows.
  std::vector<std::size_t> pure_outputs;
  std::vector<std::size_t> summed_outputs;  // Those to which it adds floats, in no fixed order.
  std::size_t rounding_bytes = 0;           // Of those floats.
  bool is_portable = false;                 // Its threads cannot tell which group they are in.
  bool prints = false;                      // So `apply` cannot run it twice.
};

// A program may build its source in one run, and load the binary from a cache in the next. This gives the source's
// fingerprint for the binary's.
using KnownBinaries = std::map<std::string, std::string>;

struct Orders {
  Task task = Task::time;
  SavingRule rule;
  std::string store;                                       // The folder of the saved launches, which outlasts a run.
  std::map<std::string, std::vector<PartOrders>> kernels;  // By their ids.
  KnownBinaries binaries;
  std::string home;  // The tuning's folder, as an absolute path.
};

// Makes the run's tally too. Throws std::system_error.
void write_orders(const std::filesystem::path& folder, const Orders& orders);
const Orders& orders();  // Within the program.

// The part whose band is nearest to the launch's.
template <class Parts>
auto nearest_part(Parts& parts, const Geometry& launch) {
  return std::ranges::min_element(parts, {}, [&](const auto& part) {
    return std::max(part.band, launch.band()) - std::min(part.band, launch.band());
  });
}

}  // namespace warpsweep::capture
