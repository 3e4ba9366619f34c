#include "backends/spirv/specialization.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "backends/spirv/naming.h"
#include "backends/spirv/tools.h"
#include "base/error.h"
#include "plan/element_type.h"

namespace warpsweep::spirv {
namespace {

// The ids of the constants, each with its SpecId. Several may share one.
std::map<Id, std::uint32_t> spec_ids(const Module& module) {
  std::map<Id, std::uint32_t> ids;
  for (const auto& [op, operands] : module.all(spv::OpDecorate)) {
    if (operands[1] == spv::DecorationSpecId) ids[operands[0]] = operands[2];
  }
  return ids;
}

Value number_in(const std::string& text) {
  if (text == "true" || text == "false") return Value(text == "true");
  const char* const end = text.data() + text.size();
  if (std::int64_t whole = 0;
      !text.empty() && std::from_chars(text.data(), end, whole) == std::from_chars_result{end, {}})
    return Value(whole);
  if (double real = 0; !text.empty() && std::from_chars(text.data(), end, real) == std::from_chars_result{end, {}})
    return Value(real);
  throw InputError(fmt::format("'{}' is not a number", text));
}

Scalar scalar_of(const Instruction& type) {
  const std::uint32_t bits = type.operands[1];
  const char* const kind = type.op == spv::OpTypeFloat ? "f" : std::array{"u", "i"}.at(type.operands[2]);
  return parse_element_type(fmt::format("{}{}", kind, bits)).scalar;
}

void set_constants(Module& module, std::uint32_t spec_id, const Value& value) {
  for (const auto& [id, its_spec_id] : spec_ids(module)) {
    if (its_spec_id != spec_id) continue;
    Instruction& constant = *module.definition(id);
    if (constant.op != spv::OpSpecConstant) {
      constant.op = value.truthy() ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
      continue;
    }
    const Scalar scalar = scalar_of(*module.definition(constant.operands[0]));
    const std::uint64_t pattern = encode(scalar, value);
    // A narrow integer fills its word with its sign.
    const bool is_negative_integer = !is_float(scalar) && value.real() < 0;
    const std::uint64_t bits = is_negative_integer ? pattern | ~(sign_bit(scalar) - 1) : pattern;
    constant.operands[2] = static_cast<std::uint32_t>(bits);
    if (constant.operands.size() > 3) constant.operands[3] = static_cast<std::uint32_t>(bits >> 32U);
  }
}

// The vector that a module may declare as the group's size. It overrides the execution mode.
std::optional<Id> size_vector(const Module& module) {
  for (const auto& [op, operands] : module.all(spv::OpDecorate)) {
    if (operands[1] != spv::DecorationBuiltIn || operands[2] != spv::BuiltInWorkgroupSize) continue;
    const Instruction* const vector = module.definition(operands[0]);
    if (vector && (vector->op == spv::OpConstantComposite || vector->op == spv::OpSpecConstantComposite))
      return operands[0];
    throw InputError("the size of its group is no vector of constants");
  }
  return std::nullopt;
}

bool is_size_mode(const Instruction& each) {
  return (each.op == spv::OpExecutionMode && each.operands[1] == spv::ExecutionModeLocalSize) ||
         (each.op == spv::OpExecutionModeId && each.operands[1] == spv::ExecutionModeLocalSizeId);
}

struct Side {
  std::optional<std::uint32_t> number;  // None where it depends on specialisation constants.
  std::optional<std::uint32_t> spec_id;
};

Side side_of(const Module& module, std::size_t axis) {
  const auto vector = size_vector(module);
  const auto mode = std::ranges::find_if(module.instructions, is_size_mode);
  if (!vector && mode == module.instructions.end()) throw InputError("the module gives no size for its group");
  const std::uint32_t word = (vector ? module.definition(*vector)->operands : mode->operands).at(2 + axis);
  if (!vector && mode->op == spv::OpExecutionMode) return {word};
  const Instruction* const constant = module.definition(word);
  if (constant && constant->op == spv::OpConstant) return {constant->operands[2]};
  return {std::nullopt, module.decoration(word, spv::DecorationSpecId)};
}

// The old number is a constant that any other code may share, so the vector gets a new one.
void set_vector_side(Module& module, Id vector, std::size_t axis, std::uint32_t size) {
  const Id number = module.new_id();
  const Id old = std::exchange(module.definition(vector)->operands[2 + axis], number);
  module.define_before(vector, {spv::OpConstant, {module.definition(old)->operands[0], number, size}});
}

void state_size(Module& module, const Shape& shape) {
  std::erase_if(module.instructions, is_size_mode);
  const auto entry = std::ranges::find(module.instructions, spv::OpEntryPoint, &Instruction::op);
  Words mode{entry->operands[1], spv::ExecutionModeLocalSize};
  for (const std::int64_t size : shape.sizes) mode.push_back(static_cast<std::uint32_t>(size));
  module.instructions.insert(entry + 1, {spv::OpExecutionMode, mode});
}

bool holds_array(const Module& module, const Instruction& type) {
  if (type.op != spv::OpTypeStruct) return type.op == spv::OpTypeArray;
  return std::any_of(type.operands.begin() + 1, type.operands.end(), [&](Id member) {
    return module.definition(member) != nullptr && holds_array(module, *module.definition(member));
  });
}

bool looks_at_its_group(const Module& module) {
  const auto is_place_in_group = [&](const Instruction& each) {
    return each.operands[1] == spv::DecorationBuiltIn && each.operands[2] != spv::BuiltInGlobalInvocationId &&
           module.may_use(each.operands[0]);
  };
  const auto joins_threads = [](const Instruction& each) {
    return each.op == spv::OpControlBarrier ||
           (each.op >= spv::OpGroupNonUniformElect && each.op <= spv::OpGroupNonUniformQuadSwap);
  };
  return std::ranges::any_of(module.all(spv::OpDecorate), is_place_in_group) ||
         std::ranges::any_of(module.instructions, joins_threads);
}

}  // namespace

std::set<std::string> constant_names(const Module& module) {
  std::set<std::string> names;
  for (const auto& [id, spec_id] : spec_ids(module)) names.insert({module.name_of(id), name_for_constant(spec_id)});
  return names;
}

Specialized specialized(Module module, const std::optional<Shape>& shape,
                        const std::map<std::string, std::string>& constants) {
  std::array<std::optional<std::uint32_t>, 3> replaced;
  for (std::size_t axis = 0; shape && axis < 3; ++axis) {
    const Side side = side_of(module, axis);
    if (side.spec_id) set_constants(module, *side.spec_id, Value((*shape)[axis]));
    if (!side.number || *side.number == (*shape)[axis] || has_shared_arrays(module)) continue;
    const auto size = static_cast<std::uint32_t>(encode(Scalar::u32, Value((*shape)[axis])));
    replaced.at(axis) = size;
    if (const auto vector = size_vector(module)) set_vector_side(module, *vector, axis, size);
  }
  for (const auto& [id, spec_id] : spec_ids(module)) {
    for (const std::string& name : {module.name_of(id), name_for_constant(spec_id)}) {
      if (constants.contains(name))
        located(name, [&, which = spec_id] { set_constants(module, which, number_in(constants.at(name))); });
    }
  }
  module = transformed(module, [](auto& passes) {
    passes.RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
        .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  });
  Shape work_group;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::optional<std::uint32_t> size = replaced.at(axis) ? replaced.at(axis) : side_of(module, axis).number;
    if (!size || *size == 0) throw InputError("its constants give the group no size");
    work_group.sizes.at(axis) = *size;
  }
  state_size(module, work_group);
  return {std::move(module), work_group};
}

bool has_shared_arrays(const Module& module) {
  return std::ranges::any_of(module.all(spv::OpVariable), [&](const Instruction& variable) {
    return variable.operands[2] == spv::StorageClassWorkgroup && module.may_use(variable.operands[1]) &&
           holds_array(module, module.type_pointed_to(variable));
  });
}

bool may_assume_its_shape(const Module& module) {
  return side_of(module, 0).number && side_of(module, 1).number && side_of(module, 2).number &&
         looks_at_its_group(module);
}

}  // namespace warpsweep::spirv
