#pragma once

#include "capture/store.h"
#include "whole_program/watching.h"

// Which launches are worth saving and sweeping. It needs no device and reads no file.
namespace warpsweep {

// A kernel's classes of about one size.
struct Band {
  std::size_t band = 0;
  double total_us = 0;
  LaunchClass costliest;
};

// What the first run saved, and what it could not.
struct Holdings {
  std::vector<capture::Entry> entries;
  std::set<std::string> refused_for_good;  // Kernels, by their ids.

  const capture::Entry* find(const std::string& kernel, std::size_t band) const;
  bool has_any_of(const std::string& kernel) const;
};

struct Choice {
  const KernelProfile* kernel;
  std::vector<Band> bands;  // Those that matter, the costliest first.
  bool is_needed = false;   // To cover most of the time.
};

// The ten costliest kernels that can be saved, and more until they have most of the time. With a pattern, all that
// match.
std::vector<Choice> choose(const ProgramProfile& profile, const capture::SavingRule& rule, const Holdings& holdings);

// For a second run. None where the first has saved a typical launch of every band that is worth another run.
std::optional<capture::Orders> orders_to_save(const std::vector<Choice>& choices, double program_us,
                                              const Holdings& holdings);

}  // namespace warpsweep
