#pragma once

#include <functional>

#include "explain/evidence.h"
#include "plan/device_info.h"
#include "plan/plan.h"
#include "results/row.h"

namespace warpsweep {

// Where a ceiling is found among the probe's rows. A figure named ..._ns is a time each; any other is a rate per ns.
// With no study, an amount is in ns already.
struct Ceiling {
  std::string study;
  std::string figure;
  std::string axes;
};

// A Cost, before its ceiling has made a time of the amounts.
struct Demand {
  CardPart part{};
  Cause cause{};
  Ceiling ceiling;
  double amount = 0;
  Cause waste_cause{};
  double waste = 0;
  counting::Place place;
  std::string detail;  // {each} is the ceiling's time for one.
  Habit habit = Habit::none;
  std::string access;
};

// Starting groups and copying, which no kernel's code shows.
std::vector<Demand> demands_of_steps(const Plan& plan, const DeviceInfo& device);

// From the config's bytes and flops, for a row whose work was not counted.
std::vector<Demand> stated_demands(const Row& row, const Plan& plan, const DeviceInfo& device);

// One for each part, cause, source line and habit. A demand whose ceiling has no figure is left out.
std::vector<Cost> costs_of(const std::vector<Demand>& demands,
                           const std::function<std::optional<double>(const Ceiling&)>& figure_for);

}  // namespace warpsweep
