#pragma once

#include "capture/recording.h"

namespace warpsweep::capture {

// The innermost of the calling frames that is the user's own. Without -g, only its function is known.
Site site_of(const RecordedLaunch& launch);

}  // namespace warpsweep::capture
