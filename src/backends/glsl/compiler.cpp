#include "backends/glsl/compiler.h"

#include <fmt/format.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "backends/glsl/binding_order.h"
#include "backends/glsl/module_compiler.h"
#include "backends/glsl/reflection.h"
#include "backends/seam/build_log.h"
#include "backends/spirv/specialization.h"
#include "base/error.h"
#include "base/text.h"

namespace warpsweep::glsl {
namespace {

// "ERROR: a.comp:7: 'x' : undeclared identifier" becomes "a.comp:7: error: undeclared identifier 'x'".
std::string in_usual_form(const std::string& log) {
  constexpr std::string_view mark = "ERROR: ";
  std::string text;
  for (const std::string& line : split(log, '\n')) {
    if (!line.starts_with(mark) || mentions(line, {"compilation terminated", "No code generated"})) continue;
    const std::size_t open = line.find(": '");
    const std::size_t close = line.find("' : ", open);
    if (close == std::string::npos) {
      text += line.substr(mark.size()) + "\n";
      continue;
    }
    const std::string token = line.substr(open + 2, close - open - 1);
    text += fmt::format("{}: error: {}{}\n", line.substr(mark.size(), open - mark.size()),
                        trimmed(line.substr(close + 4)), token == "''" ? "" : " " + token);
  }
  return text.empty() ? log : text;
}

constexpr auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);

// The device's own are checked later.
const TBuiltInResource* wide_limits() {
  static const TBuiltInResource limits = [] {
    glslang::InitializeProcess();
    TBuiltInResource wide = *GetDefaultResources();
    wide.maxComputeWorkGroupSizeX = wide.maxComputeWorkGroupSizeY = wide.maxComputeWorkGroupSizeZ = 1 << 16;
    wide.maxAtomicCounterBindings = 16;
    return wide;
  }();
  return &limits;
}

void set_up(glslang::TShader& shader, const char* const* source) {
  shader.setStrings(source, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
}

std::string preprocessed(const std::string& text) {
  const TBuiltInResource* const limits = wide_limits();
  const char* const source = text.c_str();
  glslang::TShader shader(EShLangCompute);
  set_up(shader, &source);
  glslang::TShader::ForbidIncluder includes_are_pasted;
  std::string result;
  if (!shader.preprocess(limits, 450, ENoProfile, false, false, rules, &result, includes_are_pasted))
    fail_build(in_usual_form(shader.getInfoLog()));
  return result;
}

Spirv spirv_of(const std::string& text, const std::string& name) {
  const char* const source = text.c_str();
  glslang::TShader shader(EShLangCompute);
  set_up(shader, &source);
  shader.setEntryPoint(entry_name_for(name).c_str());
  shader.setSourceEntryPoint("main");
  // These admit OpenGL's dialect: plain uniforms, atomic counters, and bindings that the host assigns.
  shader.setEnvInputVulkanRulesRelaxed();
  shader.setAutoMapBindings(true);
  shader.setGlobalUniformBlockName("uniforms");
  shader.setGlobalUniformSet(set_of_plain_uniforms);
  shader.setAtomicCounterBlockName(counter_block);
  shader.setAtomicCounterBlockSet(0);
  if (!shader.parse(wide_limits(), 450, false, rules)) fail_build(in_usual_form(shader.getInfoLog()));
  glslang::TProgram linked;
  linked.addShader(&shader);
  if (!linked.link(rules)) fail_build(in_usual_form(linked.getInfoLog()));
  Spirv words;
  glslang::GlslangToSpv(*linked.getIntermediate(EShLangCompute), words);
  return words;
}

EntryModule compile_source(const Program& program, const EntryPoint& entry, Values values) {
  const std::string text = shader_text(program, entry, values, preprocessed);
  Spirv words = spirv_of(text, entry.name);
  try {
    // With no shape to replace it, a size that is a constant must still become a number.
    if (!entry.work_group) words = spirv::specialized(spirv::Module(words), std::nullopt, {}).module.words();
  } catch (const InputError& error) {
    fail_build(error.what());
  }
  return {with_bindings_in_order(words, text),
          "other code uses its local_size's names; define those from WG_X, WG_Y and WG_Z"};
}

}  // namespace

std::string compiler_version() {
  const glslang::Version version = glslang::GetVersion();
  return fmt::format("glslang {}.{}.{}", version.major, version.minor, version.patch);
}

CompiledProgram compile(const Program& program, Values values) {
  CompiledProgram compiled;
  for (const EntryPoint& entry : program.entry_points) {
    const auto [module, shape_tie] =
        (program.compiled_ending.empty() ? compile_source : compile_module)(program, entry, values);
    const ShaderInterface shader = interface_of(module);
    compiled.binary.append(reinterpret_cast<const char*>(module.data()), sizeof module[0] * module.size());
    compiled.kernels.push_back({.name = entry.name,
                                .symbol = entry.name,
                                .parameters = {shader.slots.size(), {Parameter::Kind::word}},
                                .shared_bytes = shader.shared_bytes,
                                .barriers = shader.has_barrier ? 1 : 0,
                                .required_work_group = shader.work_group,
                                .shape_tie = shape_tie});
  }
  return compiled;
}

}  // namespace warpsweep::glsl
