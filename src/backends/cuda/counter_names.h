#pragma once

#include <optional>
#include <set>
#include <string>

namespace warpsweep::cuda {

// What a chip with these base names, such as "dram__bytes_read", calls one of Hopper's counters. None where it lacks
// it.
inline std::optional<std::string> name_on_chip(std::string name, const std::set<std::string>& base_names) {
  const auto is_known = [&] { return base_names.contains(name.substr(0, name.find('.'))); };
  constexpr std::string_view dram_bytes = "dram__bytes_";
  if (!is_known() && name.starts_with(dram_bytes)) name.insert(dram_bytes.size(), "op_");  // As on RTX 50 cards.
  return is_known() ? std::optional(name) : std::nullopt;
}

}  // namespace warpsweep::cuda
