#pragma once

#include "backends/seam/backend.h"

namespace warpsweep::glsl {

// The row of a back end that runs GLSL and SPIR-V.
Backend row(const std::string& name, const std::string& title, const Toolchain& toolchain, const Runtime& runtime);

// The same in a build without the shader libraries. It reads configs, and has no devices.
Backend absent_row(const std::string& name, const std::string& title);

// Adds what a graphics driver leaves out, from the table of cards or from the host. `chip` may be its name there.
void complete(DeviceInfo& device, const std::string& chip);

}  // namespace warpsweep::glsl
