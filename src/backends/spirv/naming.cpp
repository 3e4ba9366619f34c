#include "backends/spirv/naming.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace warpsweep::spirv {
namespace {

// HLSL's compilers write such names as "$Globals" and "@data".
std::string plain(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c); }, '_');
  return name.erase(0, name.find_first_not_of("_0123456789"));
}

void name_members(Module& module, const Instruction& structure, const std::string& sole, const std::string& prefix) {
  const Id type = structure.operands[0];
  std::vector<std::string> names(structure.operands.size() - 1);
  std::erase_if(module.instructions, [&](const Instruction& each) {
    if (each.op != spv::OpMemberName || each.operands[0] != type) return false;
    names.at(each.operands[1]) = each.text_at(2);
    return true;
  });
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    if (!is_identifier(names[i])) names[i] = plain(names[i]);
    if (names[i].empty()) names[i] = names.size() == 1 ? sole : fmt::format("{}m{}", prefix, i);
    module.add_debug_name({spv::OpMemberName, with_text({type, i}, names[i])});
  }
}

void name_binding(Module& module, const Instruction& variable) {
  const Id id = variable.operands[1];
  const bool is_push = variable.operands[2] == spv::StorageClassPushConstant;
  Instruction type = module.type_pointed_to(variable);
  if (type.op == spv::OpTypeArray && module.definition(type.operands[1])) type = *module.definition(type.operands[1]);
  const bool is_block = type.op == spv::OpTypeStruct;
  // The validator lets a binding that nothing uses go without its numbers.
  if (!is_push && !module.decoration(id, spv::DecorationDescriptorSet))
    module.decorate(id, spv::DecorationDescriptorSet, 0);
  if (!is_push && !module.decoration(id, spv::DecorationBinding))
    module.decorate(id, spv::DecorationBinding, UINT16_MAX);

  const std::uint32_t set = module.decoration(id, spv::DecorationDescriptorSet).value_or(0);
  const std::string place = fmt::format("{}binding_{}", set == 0 ? "" : fmt::format("set_{}_", set),
                                        module.decoration(id, spv::DecorationBinding).value_or(0));
  std::string name = plain(module.name_of(id));
  const std::string block_name = is_block ? plain(module.name_of(type.operands[0])) : "";
  if (name.empty() && block_name.empty()) name = is_push ? "push" : place;
  module.set_name(id, name);
  if (!is_block) return;
  // Blocks share their types, so messages go by the variable.
  if (!name.empty()) module.set_name(type.operands[0], "");
  const bool is_storage = variable.operands[2] == spv::StorageClassStorageBuffer ||
                          module.decoration(type.operands[0], spv::DecorationBufferBlock);
  const std::string& owner = name.empty() ? block_name : name;
  if (!is_storage) name_members(module, type, owner, owner + "_");
}

}  // namespace

std::string name_for_constant(std::uint32_t spec_id) { return fmt::format("constant_{}", spec_id); }

void name_interface(Module& module) {
  for (const Instruction& variable : module.all(spv::OpVariable)) {
    constexpr std::array<std::uint32_t, 4> given{spv::StorageClassUniformConstant, spv::StorageClassUniform,
                                                 spv::StorageClassPushConstant, spv::StorageClassStorageBuffer};
    if (std::ranges::count(given, variable.operands[2]) > 0) name_binding(module, variable);
  }
  for (const Instruction& structure : module.all(spv::OpTypeStruct)) name_members(module, structure, "data", "");
  for (const auto& [op, operands] : module.all(spv::OpDecorate)) {
    if (operands[1] == spv::DecorationSpecId && !is_identifier(module.name_of(operands[0])))
      module.set_name(operands[0], name_for_constant(operands[2]));
  }
}

}  // namespace warpsweep::spirv
