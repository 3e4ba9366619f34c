#pragma once

#include <string>

namespace warpsweep {

// Figures for people, to three significant digits or so.
std::string format_figure(double value);     // "0.604", "12.3", "2410"
std::string format_time(double time_us);     // "0.600 ns", "61.3 µs", "1.27 ms"
std::string format_energy(double energy_j);  // "61.3 µJ", "106 mJ", "2.41 J"
std::string format_bytes(double bytes);      // "512 B", "48 KiB", "1.5 GiB"
std::string format_count(double count);      // "132", "65536", "8.4 M"
std::string format_percent(double share);    // "80%", "2.5%"

}  // namespace warpsweep
