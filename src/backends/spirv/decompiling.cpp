#include "backends/spirv/decompiling.h"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>
#include <spirv_cross/spirv_glsl.hpp>

#include "backends/spirv/tools.h"
#include "base/error.h"

namespace warpsweep::spirv {

std::string decompiled(const Module& module) {
  const Module plain = transformed(module, [](auto& passes) { passes.RegisterLegalizationPasses(); });
  try {
    spirv_cross::CompilerGLSL writer(plain.words());
    writer.set_common_options({.vulkan_semantics = true});
    // The library gives every block a name, where the source used the members' alone.
    std::vector<std::string> made_up;
    for (const auto& [op, operands] : plain.all(spv::OpVariable)) {
      if (plain.decoration(operands[1], spv::DecorationBinding) || operands[2] == spv::StorageClassPushConstant) {
        if (plain.name_of(operands[1]).empty())
          writer.set_name(operands[1], made_up.emplace_back(fmt::format("ws_block{}", operands[1])));
      }
    }
    std::string text = writer.compile();
    for (const std::string& name : made_up) boost::erase_all(text, name + ".");
    return text;
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError(fmt::format("the module's code cannot be read: {}", error.what()));
  }
}

}  // namespace warpsweep::spirv
