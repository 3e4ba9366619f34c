#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

// Drivers keep their own caches under XDG_CACHE_HOME, and some can neither start nor compile without room there.
namespace warpsweep {

// The system's words for why the folder cannot take a file of that size. None where it can.
std::optional<std::string> why_unwritable(const std::filesystem::path& folder, std::int64_t room_bytes);

// A temporary folder that stands in for XDG_CACHE_HOME until the program ends. None until `make_spare_cache` succeeds.
std::optional<std::filesystem::path> spare_cache();
std::optional<std::filesystem::path> make_spare_cache();

}  // namespace warpsweep
