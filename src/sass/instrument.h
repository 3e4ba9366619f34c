#pragma once

#include "sass/listing.h"

// Copies of a kernel that write the findings of counting/findings.h. These throw Untraceable.
namespace warpsweep::sass {

MachineEdit counting_copy(const Kernel& kernel, const counting::Code& code);

// It fits into a unit as often as the original.
MachineEdit stamping_copy(const Kernel& kernel, const counting::Code& code);

}  // namespace warpsweep::sass
