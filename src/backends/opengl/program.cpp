#include "backends/opengl/program.h"

#include <fmt/format.h>

#include <map>
#include <spirv_cross/spirv_glsl.hpp>

#include "backends/glsl/compiler.h"
#include "backends/glsl/limits.h"
#include "backends/opengl/runtime.h"
#include "backends/seam/build_log.h"
#include "base/text.h"

namespace warpsweep::opengl {
namespace {

class Translator : spirv_cross::CompilerGLSL {
 public:
  Translator(const glsl::Spirv& code, LinkedProgram& program) : CompilerGLSL(code), program_(program) {}

  // Vulkan's dialect keeps the extensions for subgroups. Its sets, samplers and constants' ids are taken out.
  std::string text() {
    set_common_options({.version = number_of(GL_MINOR_VERSION) >= 5 ? 450U : 430U, .vulkan_semantics = true});
    add_header_line("#extension GL_ARB_enhanced_layouts : enable");  // For members' offsets, before GLSL 4.40.
    for (const auto& constant : get_specialization_constants()) unset_decoration(constant.id, spv::DecorationSpecId);
    const spirv_cross::ShaderResources used = get_shader_resources(get_active_interface_variables());
    const std::uint32_t no_sampler = build_dummy_sampler_for_combined_images();
    build_combined_image_samplers();
    for (const auto& [kind, list] : {std::pair(Slot::Kind::storage, &used.storage_buffers),
                                     {Slot::Kind::uniform, &used.uniform_buffers},
                                     {Slot::Kind::texture, &used.sampled_images},
                                     {Slot::Kind::image, &used.storage_images}}) {
      for (const spirv_cross::Resource& resource : *list)
        assign(resource.id, kind, binding_of(resource.id), std::nullopt);
    }
    for (const auto& [both, image, sampler] : get_combined_image_samplers())
      assign(both, Slot::Kind::texture, binding_of(image),
             sampler == no_sampler ? std::nullopt : std::optional(binding_of(sampler)));
    set_enabled_interface_variables(assigned_);
    return compile();
  }

 private:
  void emit_instruction(const spirv_cross::Instruction& instruction) override {
    if (instruction.op == spv::OpReadClockKHR) return emit_clock(instruction);
    // In Vulkan's dialect, a texture that is read with no sampler would be joined to one on the spot.
    options.vulkan_semantics = instruction.op != spv::OpImageFetch &&
                               (instruction.op < spv::OpImageQuerySizeLod || instruction.op > spv::OpImageQuerySamples);
    CompilerGLSL::emit_instruction(instruction);
    options.vulkan_semantics = true;
  }

  // Older releases of the library do not know the clocks.
  void emit_clock(const spirv_cross::Instruction& instruction) {
    const std::uint32_t* const words = stream(instruction);
    const bool is_real_time = get_constant(words[2]).scalar() == spv::ScopeDevice;
    const char* const halves = get_type(words[0]).vecsize == 2 ? "2x32" : "";
    require_extension_internal(is_real_time ? "GL_EXT_shader_realtime_clock" : "GL_ARB_shader_clock");
    emit_op(words[0], words[1],
            is_real_time ? fmt::format("clockRealtime{}EXT()", halves) : fmt::format("clock{}ARB()", halves), false);
  }

  std::uint32_t binding_of(std::uint32_t id) const { return get_decoration(id, spv::DecorationBinding); }

  void assign(std::uint32_t id, Slot::Kind kind, std::uint32_t binding, std::optional<std::uint32_t> sampler) {
    const auto [first, is_new] = first_units_.try_emplace({binding, sampler}, taken_[kind]);
    for (const Slot& slot : program_.shader.slots) {
      if (is_new && slot.binding == binding) program_.units.push_back({binding, slot.element, taken_[kind]++, sampler});
    }
    unset_decoration(id, spv::DecorationDescriptorSet);
    set_decoration(id, spv::DecorationBinding, first->second);
    assigned_.insert(id);
  }

  LinkedProgram& program_;
  std::map<Slot::Kind, GLuint> taken_;
  std::map<std::pair<std::uint32_t, std::optional<std::uint32_t>>, GLuint> first_units_;
  std::unordered_set<spirv_cross::VariableID> assigned_;
};

// The driver compiles it when it is loaded, since making a context takes longer than most shaders.
CompiledProgram compile_for_context(const Program& program, const DeviceInfo& /*target*/,
                                    const std::string& /*scratch_prefix*/) {
  return glsl::compile(program, glsl::Values::in_uniform_blocks);
}

}  // namespace

LinkedProgram::LinkedProgram(const glsl::Spirv& code) {
  shader = glsl::interface_of(code);
  glsl::check_limits(shader, {.shared_bytes = number_of(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
                              .uniform_bytes = number_of(GL_MAX_UNIFORM_BLOCK_SIZE),
                              .storage_blocks = number_of(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                              .uniform_blocks = number_of(GL_MAX_COMPUTE_UNIFORM_BLOCKS),
                              .textures = number_of(GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS),
                              .images = number_of(GL_MAX_COMPUTE_IMAGE_UNIFORMS)});
  std::string text;
  try {
    text = Translator(code, *this).text();
  } catch (const spirv_cross::CompilerError& error) {
    throw RowFailure(Status::skipped, fmt::format("the shader cannot be written for OpenGL: {}", error.what()));
  }
  const char* const source = text.c_str();
  name = gl().glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
  GLint is_linked = GL_FALSE;
  gl().glGetProgramiv(name, GL_LINK_STATUS, &is_linked);
  if (is_linked == GL_TRUE) return;
  std::string log(2000, '\0');
  GLsizei length = 0;
  gl().glGetProgramInfoLog(name, static_cast<GLsizei>(log.size()), &length, log.data());
  gl().glDeleteProgram(name);
  // glslang has passed it, so the driver lacks something.
  throw RowFailure(Status::skipped, "the OpenGL driver refuses the shader: " + trimmed(log.substr(0, length)));
}

Toolchain toolchain() {
  return {.name = "glslang",
          .serves = [](const DeviceInfo& target) { return !target.id.empty(); },
          .identify = [](const DeviceInfo& /*target*/) { return glsl::compiler_version(); },
          .compile = compile_for_context};
}

}  // namespace warpsweep::opengl
