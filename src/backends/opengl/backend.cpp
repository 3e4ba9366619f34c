#include "backends/opengl/backend.h"

#include "backends/glsl/row.h"
#include "backends/opengl/runtime.h"

namespace warpsweep::opengl {

Backend backend() {
#ifdef WARPSWEEP_LACKS_SHADERS
  return glsl::absent_row("opengl", "OpenGL");
#else
  return glsl::row("opengl", "OpenGL", toolchain(), {list_devices, open});
#endif
}

}  // namespace warpsweep::opengl
