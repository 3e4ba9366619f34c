#pragma once

namespace warpsweep {

// The life of a worker process: answers requests on its socket until the main process goes away.
[[noreturn]] void serve();

}  // namespace warpsweep
