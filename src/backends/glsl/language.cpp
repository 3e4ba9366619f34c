#include "backends/glsl/row.h"
#include "backends/glsl/shader_file.h"

namespace warpsweep::glsl {

Backend absent_row(const std::string& name, const std::string& title) {
  const auto no_devices = [] {
    return DeviceList{.notes = {"Vulkan and OpenGL: this build lacks them; install the packages that docs/shaders.md "
                                "names, and build again"}};
  };
  return {.name = name,
          .title = title,
          .language = {.name = "glsl",
                       .source_endings = {".comp", ".glsl"},
                       .compiled_endings = {".spv"},
                       .pastes_includes = true,
                       .support_file = "support/support.glsl",
                       .main_function = "main",
                       .shader_files = {is_shader, is_module, compute_stage, refuse_other_languages},
                       .predefined_macros = {"__VERSION__ 450", "VULKAN 100"},
                       .undefined_marks = {"undeclared identifier '"}},
          .runtime = {no_devices}};
}

}  // namespace warpsweep::glsl
