#pragma once

#include <string>
#include <vector>

namespace warpsweep {

// One thing that could hold a row back, with the time that it alone would take, launch excluded.
struct Floor {
  std::string name;
  double floor_us = 0;
  std::string phrase;  // Continues "It ...".
};

// A floor is named where it covers this much of the time after the launch.
constexpr double explaining_share = 0.7;

struct Finding {
  std::vector<Floor> limits;  // The highest floor of each name, highest first.
  std::string bound = "unexplained";
  std::string explanation;

  bool is_explained() const { return bound != "unexplained"; }
};

// Names the highest floor that explains the time, and with it any other that would explain it too.
Finding find_bound(double time_us, double launch_us, std::vector<Floor> floors);

}  // namespace warpsweep
