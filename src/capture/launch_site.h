#pragma once

#include "capture/recording.h"

namespace warpsweep::capture {

// The innermost of the calling frames that is the user's own, in C++ or in Python. Without -g, only its function is
// known. Runs that save nothing get none.
Site site_of(const RecordedLaunch& launch);

}  // namespace warpsweep::capture
