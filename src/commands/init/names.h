#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warpsweep::init {

// What an integer's name suggests.
enum class Meaning { width, height, depth, count, pitch, bins, other };
Meaning meaning_of(const std::string& name);

// A harmless value for an integer that is not one of the problem's sizes.
std::int64_t usual_value(const std::string& name);

// The work-group's axis that a macro such as BLOCK_SIZE_Y stands for. 3 where it names no axis, as BLOCK_SIZE does.
constexpr std::size_t every_axis = 3;
std::optional<std::size_t> work_group_axis(const std::string& name);

}  // namespace warpsweep::init
