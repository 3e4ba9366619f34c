#pragma once

#include <atomic>

namespace warpsweep::cuda {

// The program's launches and copies that have passed the library, but that the driver may not have yet.
inline std::atomic<int> calls_in_flight = 0;

// While the program records a graph, to wait for the device would spoil that.
inline std::atomic<int> capturing_streams = 0;

// The caller keeps the program's other threads from making new calls. Throws capture::Refusal where the device stays
// busy, as with a kernel that waits for the host.
void wait_until_idle();
bool has_stayed_busy();  // Since the last wait, so that whatever else waits for it may never return.

}  // namespace warpsweep::cuda
