#pragma once

#include "analysis/bound.h"
#include "results/row.h"
#include "sweep/session.h"

namespace warpsweep {

// Times altered launches of a row that no floor explains. They need its occupancy, so they run on NVIDIA's cards.
class Experiments {
 public:
  Experiments(Session& session, const Row& row, const Job& job, double launch_us);

  // Where the last wave is nearly empty, or one group alone takes as long as all, or fewer resident groups take longer.
  std::optional<Floor> run();

 private:
  std::optional<Floor> without_the_last_wave();
  std::optional<Floor> with_one_group();
  std::optional<Floor> with_fewer_resident_groups();

  std::optional<double> net_time_us(const Job& job);
  std::optional<double> net_time_with_groups_us(const Shape& groups);
  std::optional<std::int64_t> padding_for(std::int64_t groups_per_unit, bool is_most) const;

  Session& session_;
  const Row& row_;
  const Job& job_;
  double launch_us_;
  double net_us_;
  const Launch* launch_ = nullptr;
  std::int64_t resident_ = 0;
};

}  // namespace warpsweep
