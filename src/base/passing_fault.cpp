#include "base/passing_fault.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace warpsweep {

bool names_passing_fault(std::string_view message) {
  constexpr std::array<std::string_view, 6> causes{killed_from_outside,       cache_is_full,
                                                   addresses_are_taken,       handle_is_taken,
                                                   "No space left on device", "Disk quota exceeded"};
  return std::ranges::any_of(causes,
                             [&](std::string_view cause) { return message.find(cause) != std::string_view::npos; });
}

bool was_killed_from_outside(int wait_status) {
  constexpr std::array signals{SIGKILL, SIGTERM, SIGINT, SIGHUP};
  return WIFSIGNALED(wait_status) && std::ranges::count(signals, WTERMSIG(wait_status)) > 0;
}

}  // namespace warpsweep
