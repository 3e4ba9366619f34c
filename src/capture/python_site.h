#pragma once

#include "capture/recording.h"

namespace warpsweep::capture {

// The innermost of the user's own Python frames that led to this call. None outside Python, or where another thread
// keeps the interpreter's lock.
std::optional<Site> python_site();

}  // namespace warpsweep::capture
