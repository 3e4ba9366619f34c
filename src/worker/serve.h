#pragma once

#include "backends/driver.h"

namespace warpsweep {

// The life of a worker process: answers requests on its socket until the main process goes away.
[[noreturn]] void serve(const Driver& (*driver_for)(Backend));

}  // namespace warpsweep
