#include "study/config/study_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "study/config/argument_reader.h"
#include "study/config/axis_reader.h"
#include "study/config/captured_keys_reader.h"
#include "study/config/code_reader.h"
#include "study/config/program_reader.h"
#include "study/config/rivals_reader.h"
#include "study/config/step_reader.h"
#include "study/config/verify_reader.h"
#include "study/lint/memory_axis.h"
#include "study/lint/name_checks.h"
#include "study/lint/unread_parameters.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

std::string text_at(const JsonNode& node, const std::string& key, const std::string& otherwise) {
  const auto found = node.find(key);
  return found ? found->text() : otherwise;
}

NamedExpressions read_named(const JsonNode& config, const std::string& key) {
  NamedExpressions named;
  for (const auto& [name, node] : config.members_at(key)) {
    check_identifier(name, node.where());
    named.emplace_back(name, node.expression());
  }
  return named;
}

void read_axes(const JsonNode& config, Study& study) {
  std::set<std::string> known = declared_names(study);
  for (auto [key, axes] : {std::pair{"problem", &study.problem}, std::pair{"parameters", &study.parameters}}) {
    for (const auto& [name, node] : config.members_at(key)) {
      check_identifier(name, node.where());
      axes->push_back(read_axis(name, node, known));
      known.insert(name);
    }
  }
  if (const auto memory = config.find("memory")) {
    std::vector<std::string> names;
    for (const JsonNode& item : memory->items()) names.push_back(item.text());
    study.memory = located(memory->where(), [&] { return parse_memory_axis(names); });
  }
  const std::size_t dimensions = grid_dimensions(study.steps);
  const auto shapes = config.find("work_group");
  study.work_group = shapes ? read_work_groups(*shapes, study) : default_work_groups(dimensions);
  if (const auto baseline = config.find("baseline")) study.baseline = read_baseline(*baseline, study);
}

// A parameter in a kernel's name is a template argument, which a macro of the same name would break.
std::vector<std::string> read_macros(const JsonNode& kernel, const Study& study) {
  std::vector<std::string> parameters;
  parameters.reserve(study.parameters.size());
  for (const Axis& axis : study.parameters) parameters.push_back(axis.name);
  if (!kernel.find("macros")) {
    for (const StepSpec* step : with_nested(study.steps)) {
      if (!step->launch.kernel) continue;
      for (const std::string& name : step->launch.kernel->names()) std::erase(parameters, name);
    }
    return parameters;
  }
  std::vector<std::string> macros;
  for (const JsonNode& item : kernel.items_at("macros")) {
    if (std::ranges::find(parameters, macros.emplace_back(item.text())) == parameters.end()) {
      throw item.error(unknown_name("parameter", item.text(), parameters));
    }
  }
  return macros;
}

// Returns what the steps start from.
LaunchSpec read_kernel_keys(const JsonNode& config, Study& study) {
  const JsonNode kernel = config.at("kernel");
  kernel.allow_keys({"file", "name", "prelude", "options", "include_dirs", "macros", "compiler", "ptx", "max_registers",
                     "launch_bounds"});
  study.code = read_code(kernel.at("file"), kernel, study.folder);
  refuse_idle_prelude(kernel, study.code);
  study.code.compiler = read_compiler(kernel, study.code);
  read_ptx(kernel, study.folder, study.code);
  study.code.max_registers = kernel.expression_at("max_registers");
  study.code.launch_bounds = kernel.expression_at("launch_bounds");
  study.arguments = read_arguments(config.items_at("arguments"));
  study.texture_objects = read_texture_objects(config, study.arguments);
  LaunchSpec launch = read_launch_size(config, {});
  if (const auto name = default_kernel_name(study.code)) launch.kernel = parse_template(*name, kernel.where());
  if (kernel.find("name") || (!config.find("steps") && !launch.kernel))
    launch.kernel = kernel.at("name").text_template();
  if (launch.kernel && has_several_languages(study.code)) study.code.name_for_main = launch.kernel->text();
  study.steps = read_steps(config, launch, study.arguments);
  return launch;
}

void read_reporting(const JsonNode& config, Study& study) {
  if (const auto cache = config.find("cache"))
    study.cache = located(cache->where(), [&] { return parse_enum<Cache>("cache state", cache->text()); });
  study.bytes = config.expression_at("bytes");
  study.flops = config.expression_at("flops");
  for (const auto& [name, node] : config.members_at("metrics")) {
    check_identifier(name, node.where());
    node.allow_keys({"value", "unit"});
    study.metrics.push_back({name, node.at("value").expression(), node.at("unit").text()});
  }
  for (const JsonNode& node : config.items_at("skip")) {
    node.allow_keys({"when", "reason"});
    study.skips.push_back({node.at("when").expression(), node.at("reason").text()});
  }
}

}  // namespace

void check_config_version(const JsonNode& config) {
  const auto version = config.find("version");
  if (version && version->value() != Value(std::int64_t{1}) && version->value() != Value("1")) {
    throw version->error(fmt::format("this warpsweep reads version 1, not {}", version->dump()));
  }
}

Study read_study(const JsonNode& config, const std::string& default_name, const Folder& folder) {
  check_config_version(config);
  config.allow_keys({"$schema",    "version",     "name",       "description",   "kernel",          "problem",
                     "work_group", "memory",      "parameters", "let",           "defines",         "constraints",
                     "skip",       "global_size", "groups",     "shared_bytes",  "arguments",       "steps",
                     "bytes",      "flops",       "metrics",    "verify",        "cache",           "baseline",
                     "rivals",     "cooperative", "cluster",    "global_offset", "texture_objects", "program",
                     "studies",    "device"});
  if (config.find("rivals")) return read_rivals(config, text_at(config, "name", default_name), folder);
  Study study{text_at(config, "name", default_name), text_at(config, "description", ""), config.where(), config.dump(),
              folder};

  study.device = text_at(config, "device", "");

  LaunchSpec launch;
  if (config.find("program")) {
    study.program = read_program(config);
  } else {
    launch = read_kernel_keys(config, study);
  }
  study.lets = read_named(config, "let");
  study.defines = read_named(config, "defines");
  study.constraints = config.expressions_at("constraints");
  read_axes(config, study);
  if (!study.program) study.macros = read_macros(config.at("kernel"), study);
  read_reporting(config, study);
  study.verify = read_verify(config, study, launch);
  if (study.verify.kind == VerifySpec::Kind::reference) {
    std::erase_if(study.code.sources,
                  [&](const auto& entry) { return !study.verify.code.sources.contains(entry.first); });
  }

  check_names(study);
  if (const auto flaw = memory_axis_flaw(study, study.memory)) throw config.at("memory").error(*flaw);
  study.warnings = unread_parameter_warnings(study);
  return study;
}

}  // namespace warpsweep
