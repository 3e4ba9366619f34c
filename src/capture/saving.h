#pragma once

#include "capture/held_launch.h"
#include "capture/kernel_record.h"

// Which launches a run saves. A launch's cost is known only after it, so some are held that are then not kept.
namespace warpsweep::capture {

// A band with less of its kernel's time gets no launch of its own.
constexpr double least_band_share = 0.1;
// A saved launch stands for those that take up to so many times as long.
constexpr double like_time_ratio = 2;
constexpr double timing_noise_us = 50;

bool may_save(const KernelRecord& record, const Geometry& geometry, const Ticket& ticket);

// Once the launch has ended. Throws a Refusal.
void save_if_better(const KernelRecord& record, HeldLaunch& held, double time_us);

// Saving and sweeping much data costs more than a kernel with next to no time can gain.
constexpr double least_share_with_much_data = 0.005;

}  // namespace warpsweep::capture
