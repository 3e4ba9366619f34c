#include "base/units.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace warpsweep {

std::string format_figure(double value) {
  const double size = std::abs(value);
  if (size >= 99.95) return fmt::format("{:.0f}", value);
  if (size >= 9.995) return fmt::format("{:.1f}", value);
  if (size >= 0.9995) return fmt::format("{:.2f}", value);
  return fmt::format("{:.3g}", value);
}

std::string format_time(double time_us) {
  if (time_us < 1) return format_figure(time_us * 1e3) + " ns";
  if (time_us < 999.5) return format_figure(time_us) + " µs";
  if (time_us < 999.5e3) return format_figure(time_us / 1e3) + " ms";
  return format_figure(time_us / 1e6) + " s";
}

std::string format_energy(double energy_j) {
  if (energy_j < 1e-3) return format_figure(energy_j * 1e6) + " µJ";
  return energy_j < 1 ? format_figure(energy_j * 1e3) + " mJ" : format_figure(energy_j) + " J";
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:g} {}", std::round(bytes * 10) / 10, units.at(unit));
}

std::string format_count(double count) {
  if (count >= 1e9) return fmt::format("{:.1f} G", count / 1e9);
  if (count >= 1e6) return fmt::format("{:.1f} M", count / 1e6);
  return fmt::format("{:.0f}", count);
}

std::string format_percent(double share) {
  return fmt::format("{:.{}f}%", share * 100, std::abs(share) < 0.0995 ? 1 : 0);
}

}  // namespace warpsweep
