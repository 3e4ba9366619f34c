#include "base/passing_fault.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace warpsweep {

bool tells_of_full_disk(std::string_view printed) {
  return printed.find("No space left on device") != std::string_view::npos ||
         printed.find("Disk quota exceeded") != std::string_view::npos;
}

bool was_killed_from_outside(int wait_status) {
  constexpr std::array signals{SIGKILL, SIGTERM, SIGINT, SIGHUP};
  return WIFSIGNALED(wait_status) && std::ranges::count(signals, WTERMSIG(wait_status)) > 0;
}

}  // namespace warpsweep
