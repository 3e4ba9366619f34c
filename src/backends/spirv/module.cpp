#include "backends/spirv/module.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace warpsweep::spirv {
namespace {

bool is_type(spv::Op op) { return op >= spv::OpTypeVoid && op <= spv::OpTypePipe; }

bool defines(const Instruction& instruction, Id id) {
  const spv::Op op = instruction.op;
  if (is_type(op)) return instruction.operands[0] == id;
  return ((op >= spv::OpConstantTrue && op <= spv::OpSpecConstantOp) || op == spv::OpVariable) &&
         instruction.operands[1] == id;
}

// The sections of a module come in a fixed order, and these are the first.
bool precedes_annotations(const Instruction& instruction) {
  constexpr std::array ops{spv::OpCapability, spv::OpExtension,     spv::OpExtInstImport,   spv::OpMemoryModel,
                           spv::OpEntryPoint, spv::OpExecutionMode, spv::OpExecutionModeId, spv::OpString,
                           spv::OpSource,     spv::OpName,          spv::OpMemberName};
  return std::ranges::count(ops, instruction.op) > 0;
}

}  // namespace

std::string Instruction::text_at(std::size_t operand) const {
  if (operand >= operands.size()) return "";
  const auto* const start = reinterpret_cast<const char*>(&operands[operand]);
  return {start, strnlen(start, sizeof(Id) * (operands.size() - operand))};
}

Words with_text(Words operands, const std::string& text) {
  const std::size_t start = operands.size();
  operands.resize(start + text.size() / sizeof(Id) + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(&operands[start]));
  return operands;
}

Module::Module(const Words& words) {
  if (words.size() < header_words) throw InputError("it ends within its header");
  header_.assign(words.begin(), words.begin() + header_words);
  for (auto word = words.begin() + header_words; word != words.end();) {
    const std::ptrdiff_t length = *word >> spv::WordCountShift;
    if (length == 0) throw InputError("one of its instructions has no length");
    if (length > words.end() - word) throw InputError("it ends within an instruction");
    instructions.push_back({static_cast<spv::Op>(*word & spv::OpCodeMask), {word + 1, word + length}});
    word += length;
  }
}

Words Module::words() const {
  Words words = header_;
  for (const auto& [op, operands] : instructions) {
    words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
    words.insert(words.end(), operands.begin(), operands.end());
  }
  return words;
}

Instruction* Module::definition(Id id) {
  const auto found = std::ranges::find_if(instructions, [&](const Instruction& each) { return defines(each, id); });
  return found == instructions.end() ? nullptr : &*found;
}

const Instruction* Module::definition(Id id) const {
  const auto found = std::ranges::find_if(instructions, [&](const Instruction& each) { return defines(each, id); });
  return found == instructions.end() ? nullptr : &*found;
}

const Instruction& Module::type_pointed_to(const Instruction& variable) const {
  static const Instruction unknown;
  const Instruction* const type = definition(definition(variable.operands[0])->operands[2]);
  return type ? *type : unknown;
}

std::vector<Instruction> Module::all(spv::Op op) const {
  std::vector<Instruction> found;
  std::ranges::copy_if(instructions, std::back_inserter(found), [&](const Instruction& each) { return each.op == op; });
  return found;
}

std::optional<std::uint32_t> Module::decoration(Id id, spv::Decoration kind) const {
  for (const auto& [op, operands] : instructions) {
    if (op == spv::OpDecorate && operands[0] == id && operands[1] == kind) return operands.back();
    if (op == spv::OpFunction) break;
  }
  return std::nullopt;
}

std::string Module::name_of(Id id) const {
  const auto found = std::ranges::find_if(
      instructions, [&](const Instruction& each) { return each.op == spv::OpName && each.operands[0] == id; });
  return found == instructions.end() ? "" : found->text_at(1);
}

bool Module::may_use(Id id) const {
  return std::any_of(std::ranges::find(instructions, spv::OpFunction, &Instruction::op), instructions.end(),
                     [&](const Instruction& each) { return std::ranges::count(each.operands, id) > 0; });
}

void Module::decorate(Id id, spv::Decoration kind, std::uint32_t value) {
  instructions.insert(std::ranges::find_if_not(instructions, precedes_annotations),
                      {spv::OpDecorate, {id, kind, value}});
}

void Module::set_name(Id id, const std::string& name) {
  std::erase_if(instructions,
                [&](const Instruction& each) { return each.op == spv::OpName && each.operands[0] == id; });
  add_debug_name({spv::OpName, with_text({id}, name)});
}

void Module::add_debug_name(Instruction name) {
  instructions.insert(std::ranges::find_if_not(instructions, precedes_annotations), std::move(name));
}

void Module::define_before(Id user, Instruction definition) {
  instructions.insert(std::ranges::find_if(instructions, [&](const Instruction& each) { return defines(each, user); }),
                      std::move(definition));
}

}  // namespace warpsweep::spirv
