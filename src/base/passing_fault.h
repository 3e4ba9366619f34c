#pragma once

#include <string_view>

// Failures that say nothing of the variant. They are told by their messages, since those are all that a compiler's
// log, a worker's answer and a saved row have in common.
namespace warpsweep {

constexpr std::string_view killed_from_outside = "killed from outside, or out of memory";
constexpr std::string_view cache_is_full = "the cache cannot be written";
constexpr std::string_view addresses_are_taken = "the addresses of the config's buffers are taken";
constexpr std::string_view handle_is_taken = "the handle of a texture object is taken";

bool names_passing_fault(std::string_view message);

// Whether a process ended, by waitpid's status, through a signal that no crash raises.
bool was_killed_from_outside(int wait_status);

}  // namespace warpsweep
