#include "backends/spirv/tools.h"

#include "base/error.h"
#include "base/text.h"

namespace warpsweep::spirv {
namespace {

spv_target_env environment_for(std::uint32_t version) {
  constexpr std::uint32_t version_1_3 = 0x10300;
  constexpr std::uint32_t version_1_5 = 0x10500;
  if (version <= version_1_3) return SPV_ENV_VULKAN_1_1;
  return version <= version_1_5 ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_3;
}

spvtools::MessageConsumer keeping_first_error(std::string& error) {
  return
      [&error](spv_message_level_t level, const char* /*source*/, const spv_position_t& /*place*/, const char* text) {
        if (level <= SPV_MSG_ERROR && error.empty()) error = printable(trimmed(text));
      };
}

}  // namespace

void validate(const Words& words) {
  std::string error;
  spvtools::SpirvTools tools(environment_for(words.at(1)));
  tools.SetMessageConsumer(keeping_first_error(error));
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  if (!tools.Validate(words.data(), words.size(), options)) throw InputError(error);
}

Module transformed(const Module& module, void (*add_passes)(spvtools::Optimizer&)) {
  std::string error;
  spvtools::Optimizer optimizer(environment_for(module.version()));
  optimizer.SetMessageConsumer(keeping_first_error(error));
  add_passes(optimizer);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  options.set_preserve_bindings(true);
  options.set_preserve_spec_constants(true);
  const Words words = module.words();
  Words result;
  if (!optimizer.Run(words.data(), words.size(), &result, options))
    throw InputError("SPIRV-Tools cannot work on the module: " + error);
  return Module(result);
}

std::string disassembled(const Words& words) {
  std::string text;
  spvtools::SpirvTools(environment_for(words.at(1)))
      .Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT);
  return text;
}

}  // namespace warpsweep::spirv
