#include "backends/spirv/push_constants.h"

#include <algorithm>

#include "base/shape.h"

namespace warpsweep::spirv {
namespace {

// A uniform block pads each element of an array, and each column of a matrix, to 16 bytes. That is at most 4 times as
// many as push constants give it.
constexpr std::uint32_t padded_bytes = 16;
constexpr std::uint32_t most_growth = 4;

std::uint32_t padded(std::uint32_t stride) { return static_cast<std::uint32_t>(round_up(stride, padded_bytes)); }

bool is_member_decoration(const Instruction& each, Id block, spv::Decoration kind) {
  return each.op == spv::OpMemberDecorate && each.operands[0] == block && each.operands[2] == kind;
}

// A storage block may share an array's type, so the member gets a copy.
void pad_members(Module& module, Id block) {
  for (std::size_t i = 1; i < module.definition(block)->operands.size(); ++i) {
    const Id type = module.definition(block)->operands[i];
    const std::uint32_t stride = module.decoration(type, spv::DecorationArrayStride).value_or(padded_bytes);
    if (stride == padded(stride)) continue;
    Instruction array = *module.definition(type);
    array.operands[0] = module.definition(block)->operands[i] = module.new_id();
    module.decorate(array.operands[0], spv::DecorationArrayStride, padded(stride));
    module.define_before(block, std::move(array));
  }
  for (Instruction& each : module.instructions) {
    if (is_member_decoration(each, block, spv::DecorationMatrixStride)) each.operands[3] = padded(each.operands[3]);
    if (is_member_decoration(each, block, spv::DecorationOffset)) each.operands[3] *= most_growth;
  }
}

bool has_only_numbers_and_vectors(const Module& module, const Instruction& block) {
  return std::all_of(block.operands.begin() + 1, block.operands.end(), [&](Id member) {
    return module.definition(member) != nullptr && module.definition(member)->op <= spv::OpTypeVector;
  });
}

}  // namespace

void move_push_constants(Module& module, std::uint32_t set) {
  for (const Instruction& variable : module.all(spv::OpVariable)) {
    if (variable.operands[2] != spv::StorageClassPushConstant) continue;
    module.definition(variable.operands[1])->operands[2] = spv::StorageClassUniform;
    module.decorate(variable.operands[1], spv::DecorationDescriptorSet, set);
    module.decorate(variable.operands[1], spv::DecorationBinding, 0);
    const Instruction& block = module.type_pointed_to(variable);
    if (!has_only_numbers_and_vectors(module, block)) pad_members(module, block.operands.at(0));
  }
  for (Instruction& each : module.instructions) {
    if (each.op == spv::OpTypePointer && each.operands[1] == spv::StorageClassPushConstant)
      each.operands[1] = spv::StorageClassUniform;
  }
}

}  // namespace warpsweep::spirv
