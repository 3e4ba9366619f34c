#pragma once

#include "backends/opencl/capture/questions.h"

namespace warpsweep::opencl {

void hook_user_events(cl_icd_dispatch& table);

// Whether the program holds one that it has yet to set. To wait for the device may then be to wait for ever.
bool has_open_user_event();
// Within one of the program's callbacks it surely is.
inline thread_local bool is_in_callback = false;

}  // namespace warpsweep::opencl
