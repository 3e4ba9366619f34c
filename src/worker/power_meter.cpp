#include "worker/power_meter.h"

#include <fmt/format.h>

#include <future>
#include <thread>

#include "backends/seam/shared_library.h"
#include "base/clock.h"
#include "base/error.h"
#include "plan/status.h"

namespace warpsweep {
namespace {

struct CounterStep {
  double at_s = 0;
  double joules = 0;
};

std::string nvml_uuid(const std::string& hex) {
  if (hex.size() != 32) return "";
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                     hex.substr(20));
}

}  // namespace

// NVML's header is no part of every toolkit, and these three calls have never changed.
PowerMeter::PowerMeter(const DeviceInfo& device) {
  std::string cause = "it gives none; NVIDIA's cards have one from Volta on, but not within a MIG instance";
  try {
    const SharedLibrary nvml("libnvidia-ml.so.1");
    read_ = nvml.function<int(void*, unsigned long long*)>("nvmlDeviceGetTotalEnergyConsumption");
    if (nvml.function<int()>("nvmlInit_v2")() == 0 &&
        nvml.function<int(const char*, void**)>("nvmlDeviceGetHandleByUUID")(nvml_uuid(device.uuid).c_str(), &card_) ==
            0 &&
        millijoules())
      return;
  } catch (const NoDeviceError& error) {
    cause = error.what();
  }
  throw NoDeviceError(
      fmt::format("--energy needs the energy counter of {} ({}), but {}", device.id, device.name, cause));
}

std::optional<unsigned long long> PowerMeter::millijoules() const {
  unsigned long long count = 0;
  return read_(card_, &count) == 0 ? std::optional(count) : std::nullopt;
}

// The counter moves in steps, a tenth of a second apart on most cards. So the time runs from one step to another,
// and begins once a whole step lies under load.
double PowerMeter::watts_during(const std::function<void()>& work) const {
  constexpr double settling_s = 0.05;
  constexpr double span_s = 0.38;
  constexpr double longest_s = 5;
  std::future<std::vector<CounterStep>> watched = std::async(std::launch::async, [this] {
    std::vector<CounterStep> steps;
    const double start_s = monotonic_s();
    double before_s = start_s;
    for (auto last = millijoules();
         before_s - start_s < longest_s && (steps.empty() || steps.back().at_s - steps.front().at_s < span_s);) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      const auto count = millijoules();
      const double now_s = monotonic_s();
      if (count && count != last && before_s - start_s > settling_s)
        steps.push_back({(before_s + now_s) / 2, static_cast<double>(*count) / 1000});
      last = count ? count : last;
      before_s = now_s;
    }
    return steps;
  });
  while (watched.wait_for(std::chrono::seconds(0)) != std::future_status::ready) work();
  const std::vector<CounterStep> steps = watched.get();
  if (steps.size() < 2) throw RowFailure(Status::skipped, "the card's energy counter does not move");
  return (steps.back().joules - steps.front().joules) / (steps.back().at_s - steps.front().at_s);
}

}  // namespace warpsweep
