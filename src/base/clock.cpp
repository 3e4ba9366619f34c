#include "base/clock.h"

#include <fmt/chrono.h>

#include <ctime>

namespace warpsweep {

std::string utc_timestamp() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  const std::int64_t milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
  const std::time_t seconds = milliseconds / 1000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", parts, milliseconds % 1000);
}

std::string local_time_for_names() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  return fmt::format("{:%Y-%m-%d-%H%M%S}", parts);
}

}  // namespace warpsweep
