#pragma once

#include <atomic>

namespace warpsweep::cuda {

// The program's launches and copies that have passed the library, but that the driver may not have yet.
inline std::atomic<int> calls_in_flight = 0;

// The caller keeps the program's other threads from making new calls. Throws capture::Refusal where the device stays
// busy, as with a kernel that waits for the host.
void wait_until_idle();

}  // namespace warpsweep::cuda
