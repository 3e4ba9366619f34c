#pragma once

#include "backends/glsl/shader_device.h"
#include "backends/opengl/api.h"

namespace warpsweep::opengl {

// A shader that the driver has compiled, from GLSL that SPIRV-Cross wrote for it.
struct LinkedProgram : glsl::Pipeline {
  explicit LinkedProgram(const glsl::Spirv& code);  // Throws RowFailure.
  LinkedProgram(const LinkedProgram&) = delete;
  LinkedProgram& operator=(const LinkedProgram&) = delete;
  ~LinkedProgram() override { gl().glDeleteProgram(name); }

  // Each kind of binding has its own few units. A texture's unit also takes a sampler, which may be another binding's.
  struct Unit {
    std::uint32_t binding = 0;
    std::uint32_t element = 0;
    GLuint number = 0;
    std::optional<std::uint32_t> sampler_binding;
  };
  std::vector<Unit> units;
  GLuint name = 0;
};

}  // namespace warpsweep::opengl
