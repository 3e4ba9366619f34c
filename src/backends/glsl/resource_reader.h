#pragma once

#include <fmt/format.h>

#include <spirv_cross/spirv_cross.hpp>

#include "backends/glsl/shader_text.h"
#include "backends/seam/build_log.h"
#include "backends/seam/shader_interface.h"

namespace warpsweep::glsl {

[[noreturn]] inline void refuse(const std::string& what) {
  throw RowFailure(Status::skipped, fmt::format("the shader takes {}, which a config cannot pass", what));
}

// Lists a module's bindings and push constants.
class ResourceReader : protected spirv_cross::Compiler {
 protected:
  using Kind = Slot::Kind;
  using Resource = spirv_cross::Resource;

  explicit ResourceReader(const std::vector<std::uint32_t>& module) : Compiler(module) {}

  std::vector<std::pair<Kind, Resource>> resources() const {
    const spirv_cross::ShaderResources all = get_shader_resources();
    if (!all.acceleration_structures.empty()) refuse("an acceleration structure");
    std::vector<std::pair<Kind, Resource>> found;
    for (const auto& [kind, list] : {std::pair(Kind::storage, &all.storage_buffers),
                                     {Kind::uniform, &all.uniform_buffers},
                                     {Kind::push, &all.push_constant_buffers},
                                     {Kind::texture, &all.sampled_images},
                                     {Kind::bare_texture, &all.separate_images},
                                     {Kind::image, &all.storage_images},
                                     {Kind::sampler, &all.separate_samplers}}) {
      for (const Resource& resource : *list) found.emplace_back(kind, resource);
    }
    return found;
  }

  bool holds_counters(const Resource& resource) const {
    return get_name(resource.base_type_id).starts_with(counter_block);
  }
  const std::string& name_in_source(const Resource& resource) const {
    const std::string& block = get_name(resource.base_type_id);
    if (holds_counters(resource)) return get_member_name(resource.base_type_id, 0);
    return block.empty() || get_type(resource.type_id).basetype != spirv_cross::SPIRType::Struct ? get_name(resource.id)
                                                                                                 : block;
  }
};

auto reflecting(const auto& action) {
  try {
    return action();
  } catch (const spirv_cross::CompilerError& error) {
    fail_build(fmt::format("the shader's interface cannot be read: {}", error.what()));
  }
}

}  // namespace warpsweep::glsl
