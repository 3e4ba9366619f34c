#include "backends/spirv/module_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "backends/spirv/naming.h"
#include "backends/spirv/tools.h"
#include "base/error.h"
#include "base/text.h"

namespace warpsweep::spirv {
namespace {

Module module_in(std::string_view bytes) {
  Words words(bytes.size() / sizeof(Id));
  std::copy_n(bytes.begin(), sizeof(Id) * words.size(), reinterpret_cast<char*>(words.data()));
  if (!words.empty() && words[0] == __builtin_bswap32(spv::MagicNumber))
    std::ranges::transform(words, words.begin(), [](std::uint32_t word) { return __builtin_bswap32(word); });
  if (words.empty() || words[0] != spv::MagicNumber) {
    throw InputError(bytes.find("OpCapability") == std::string_view::npos
                         ? "it is not SPIR-V, which starts with the number 0x07230203"
                         : "it is SPIR-V as text; assemble it with 'spirv-as --target-env vulkan1.1'");
  }
  try {
    if (bytes.size() % sizeof(Id) != 0) throw InputError("its length is no multiple of 4 bytes");
    return Module(words);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the SPIR-V module is damaged: {}", error.what()));
  }
}

// The module is not checked yet, so any operand may be missing.
std::uint32_t operand_of(const Instruction& instruction, std::size_t index) {
  return index < instruction.operands.size() ? instruction.operands[index] : 0;
}

bool names_hlsl(const Instruction& source) {
  constexpr std::uint32_t slang = 11;
  return operand_of(source, 0) == spv::SourceLanguageHLSL || operand_of(source, 0) == slang;
}

// What only debuggers read changes with each compiler's release. An older validator or driver would refuse it.
void drop_debug_notes(Module& module) {
  constexpr std::uint32_t ext_inst_with_forward_refs = 4433;
  std::set<Id> dropped;
  for (const Instruction& each : module.instructions) {
    if (each.op == spv::OpExtInstImport && each.text_at(1).starts_with("NonSemantic."))
      dropped.insert(each.operands[0]);
    const bool is_extended = each.op == spv::OpExtInst || each.op == ext_inst_with_forward_refs;
    if (is_extended && dropped.contains(operand_of(each, 2))) dropped.insert(operand_of(each, 1));
  }
  const std::set<std::string> extensions{"SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction",
                                         "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type",
                                         "SPV_GOOGLE_decorate_string"};
  const std::set<std::uint32_t> notes{
      spv::OpSource, spv::OpSourceContinued, spv::OpSourceExtension, spv::OpModuleProcessed,
      spv::OpLine,   spv::OpNoLine,          spv::OpDecorateString,  spv::OpMemberDecorateString};
  std::erase_if(module.instructions, [&](const Instruction& each) {
    if (each.op == spv::OpExtension) return extensions.contains(each.text_at(0));
    if (each.op == spv::OpDecorateId) return operand_of(each, 1) == spv::DecorationCounterBuffer;
    if (each.op == spv::OpExtInstImport || each.op == spv::OpName) return dropped.contains(operand_of(each, 0));
    if (each.op == spv::OpExtInst || each.op == ext_inst_with_forward_refs)
      return dropped.contains(operand_of(each, 2));
    return notes.contains(each.op);
  });
}

// Slang asks for it with any image that can be written, and many devices lack it.
void drop_idle_capability(Module& module) {
  if (!module.all(spv::OpImageRead).empty() || !module.all(spv::OpImageSparseRead).empty()) return;
  std::erase_if(module.instructions, [](const Instruction& each) {
    return each.op == spv::OpCapability && each.operands[0] == spv::CapabilityStorageImageReadWithoutFormat;
  });
}

bool is_compute_entry(const Instruction& each) {
  return each.op == spv::OpEntryPoint && operand_of(each, 0) == spv::ExecutionModelGLCompute;
}

}  // namespace

ModuleFile::ModuleFile(std::string_view bytes)
    : module_(module_in(bytes)), is_from_hlsl_(std::ranges::any_of(module_.all(spv::OpSource), names_hlsl)) {
  drop_debug_notes(module_);
  for (const Instruction& entry : module_.all(spv::OpEntryPoint)) {
    if (operand_of(entry, 0) == spv::ExecutionModelKernel)
      throw InputError(
          "the module is an OpenCL kernel, and only Vulkan's SPIR-V can be run; name the kernel's .cl file");
  }
  try {
    validate(module_.words());
  } catch (const InputError& error) {
    throw InputError(fmt::format("the SPIR-V module is damaged, not made for Vulkan, or too new for SPIRV-Tools {}: {}",
                                 spvSoftwareVersionString(), error.what()));
  }
  if (entry_names().empty()) throw InputError("the module has no compute shader");
  module_ = transformed(module_, [](auto& passes) { passes.RegisterPass(spvtools::CreateFlattenDecorationPass()); });
  name_interface(module_);
}

std::vector<std::string> ModuleFile::entry_names() const {
  std::vector<std::string> names;
  for (const Instruction& each : module_.instructions) {
    if (is_compute_entry(each)) names.push_back(each.text_at(2));
  }
  return names;
}

Module ModuleFile::entry(const std::string& name, const std::string& new_name) const {
  const std::vector<std::string> names = entry_names();
  const std::string& wanted = name == "main" && names.size() == 1 ? names.front() : name;
  if (std::ranges::count(names, wanted) == 0) throw InputError(unknown_name("entry point", name, names));
  Module module = module_;
  std::erase_if(module.instructions, [&](const Instruction& each) {
    return each.op == spv::OpEntryPoint && (!is_compute_entry(each) || each.text_at(2) != wanted);
  });
  Words& entry = std::ranges::find(module.instructions, spv::OpEntryPoint, &Instruction::op)->operands;
  const Id function = entry[1];
  Words renamed = with_text({entry[0], function}, new_name);
  renamed.insert(renamed.end(), entry.begin() + std::ssize(with_text({0, 0}, wanted)), entry.end());
  entry = renamed;
  std::erase_if(module.instructions, [&](const Instruction& each) {
    return (each.op == spv::OpExecutionMode || each.op == spv::OpExecutionModeId) && each.operands[0] != function;
  });
  module = transformed(module, [](auto& passes) { passes.RegisterPass(spvtools::CreateEliminateDeadFunctionsPass()); });
  drop_idle_capability(module);
  return module;
}

}  // namespace warpsweep::spirv
