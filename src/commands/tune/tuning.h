#pragma once

#include "capture/recording.h"
#include "constants/findings.h"
#include "results/row.h"

// All that `tune` found, as tuning.json holds it. `capture` fills in the first part. docs/programs.md has the fields.
namespace warpsweep {

constexpr const char* tuning_file = "tuning.json";
constexpr const char* patch_file = "tuning.patch";
constexpr std::int64_t tuning_format_version = 1;

struct ClassSummary {
  capture::Geometry geometry;
  std::uint64_t launches = 0;
  double total_us = 0;
};

// One edit to the program, and what `apply` needs to stand in for it.
struct Edit {
  std::string words;
  double saved_us = 0;
  capture::PartOrders orders;  // With one candidate.
};

struct KernelSummary {
  std::string id;
  std::string name;
  std::string full_name;
  std::optional<std::string> device;
  std::uint64_t launches = 0;
  double total_us = 0;
  std::optional<std::string> work_group;  // None where the program leaves it to the driver.
  std::optional<std::string> groups;
  std::optional<std::int64_t> registers;
  std::optional<double> occupancy;
  std::optional<std::string> config;
  std::optional<std::string> message;  // Why there is none.
  bool is_wanted = true;               // By --kernel.
  capture::Site site;
  std::vector<ClassSummary> classes;

  std::optional<std::string> best_work_group;  // None where the kernel was not swept.
  std::optional<std::string> best_groups;
  std::map<std::string, std::int64_t> best_parameters;
  std::optional<double> speedup;
  std::optional<bool> confirmed;  // None where there is no change.
  bool needs_patch = false;       // The figures above are those of the patch.
  std::uint64_t checked_launches = 0;
  std::optional<std::string> bound;
  std::optional<std::string> reason;     // It continues "It ...": the hindrance, and what bounds the kernel.
  std::optional<std::string> hindrance;  // Why there is no better shape, or no sweep.
  std::optional<std::string> caution;
  std::vector<Advice> advice;
  std::optional<std::size_t> row;  // Of the best shape, in results.json.
  std::vector<Edit> edits;
};

struct Tuning {
  bool is_tuned = false;  // Otherwise it was only captured.
  bool complete = true;
  int program_exit_status = 0;
  std::int64_t runs = 1;
  std::uint64_t max_bytes = 0;
  std::vector<KernelSummary> kernels;  // The costliest first.
  std::vector<std::string> notes;
  capture::KnownBinaries binaries;
  std::optional<constants::Findings> constants;  // With --source.

  double total_us() const;
  double tuned_total_us() const;
  double swept_share() const;
};

std::string tuning_json(const Tuning& tuning);
Tuning parse_tuning(std::string_view text);  // Throws InputError.

// The folder with the tuning.json that `tune --out path` wrote, if there is one.
std::optional<std::filesystem::path> find_tuning(const std::filesystem::path& path);
Tuning load_tuning(const std::filesystem::path& folder);  // Throws InputError.

}  // namespace warpsweep
