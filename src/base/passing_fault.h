#pragma once

#include <stdexcept>
#include <string_view>

// Signs that a failure says nothing of the variant.
namespace warpsweep {

constexpr std::string_view killed_from_outside = "killed from outside, or out of memory";

struct ToolKilled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Whether a process ended, by waitpid's status, through a signal that no crash raises.
bool was_killed_from_outside(int wait_status);

// Compilers, drivers and users' programs say so only in words.
bool tells_of_full_disk(std::string_view printed);

}  // namespace warpsweep
