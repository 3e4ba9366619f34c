#include "study/config/recipe_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "study/config/argument_reader.h"
#include "study/config/axis_reader.h"
#include "study/config/captured_keys_reader.h"
#include "study/config/code_reader.h"
#include "study/config/program_reader.h"
#include "study/config/step_reader.h"
#include "study/config/verify_reader.h"
#include "study/lint/memory_axis.h"
#include "study/lint/name_checks.h"
#include "study/lint/unread_parameters.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

NamedExpressions read_named(const JsonNode& config, const std::string& key) {
  NamedExpressions named;
  for (const auto& [name, node] : config.members_at(key)) {
    check_identifier(name, node.where());
    named.emplace_back(name, node.expression());
  }
  return named;
}

void read_axes(const JsonNode& config, Recipe& recipe) {
  std::set<std::string> known = declared_names(recipe);
  for (auto [key, axes] : {std::pair{"problem", &recipe.problem}, std::pair{"parameters", &recipe.parameters}}) {
    for (const auto& [name, node] : config.members_at(key)) {
      check_identifier(name, node.where());
      axes->push_back(read_axis(name, node, known));
      known.insert(name);
    }
  }
  if (const auto memory = config.find("memory")) {
    std::vector<std::string> names;
    for (const JsonNode& item : memory->items()) names.push_back(item.text());
    recipe.memory = located(memory->where(), [&] { return parse_memory_axis(names); });
  }
  const std::size_t dimensions = grid_dimensions(recipe.steps);
  const auto shapes = config.find("work_group");
  recipe.work_group = shapes ? read_work_groups(*shapes, recipe) : default_work_groups(dimensions);
  if (const auto baseline = config.find("baseline")) recipe.baseline = read_baseline(*baseline, recipe);
}

// A parameter in a kernel's name is a template argument, which a macro of the same name would break.
std::vector<std::string> read_macros(const JsonNode& kernel, const Recipe& recipe) {
  std::vector<std::string> parameters;
  parameters.reserve(recipe.parameters.size());
  for (const Axis& axis : recipe.parameters) parameters.push_back(axis.name);
  if (!kernel.find("macros")) {
    for (const StepSpec* step : with_nested(recipe.steps)) {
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
LaunchSpec read_kernel_keys(const JsonNode& config, Recipe& recipe) {
  const JsonNode kernel = config.at("kernel");
  kernel.allow_keys({"file", "name", "prelude", "options", "include_dirs", "macros", "compiler", "ptx", "max_registers",
                     "launch_bounds"});
  recipe.code = read_code(kernel.at("file"), kernel, recipe.folder);
  refuse_idle_prelude(kernel, recipe.code);
  recipe.code.compiler = read_compiler(kernel, recipe.code);
  read_ptx(kernel, recipe.folder, recipe.code);
  recipe.code.max_registers = kernel.expression_at("max_registers");
  recipe.code.launch_bounds = kernel.expression_at("launch_bounds");
  recipe.arguments = read_arguments(config.items_at("arguments"));
  recipe.texture_objects = read_texture_objects(config, recipe.arguments);
  LaunchSpec launch = read_launch_size(config, {});
  if (const auto name = default_kernel_name(recipe.code)) launch.kernel = parse_template(*name, kernel.where());
  if (kernel.find("name") || (!config.find("steps") && !launch.kernel))
    launch.kernel = kernel.at("name").text_template();
  if (launch.kernel && has_several_languages(recipe.code)) recipe.code.name_for_main = launch.kernel->text();
  recipe.steps = read_steps(config, launch, recipe.arguments);
  return launch;
}

void read_reporting(const JsonNode& config, Recipe& recipe) {
  if (const auto cache = config.find("cache"))
    recipe.cache = located(cache->where(), [&] { return parse_enum<Cache>("cache state", cache->text()); });
  recipe.bytes = config.expression_at("bytes");
  recipe.flops = config.expression_at("flops");
  for (const auto& [name, node] : config.members_at("metrics")) {
    check_identifier(name, node.where());
    node.allow_keys({"value", "unit"});
    recipe.metrics.push_back({name, node.at("value").expression(), node.at("unit").text()});
  }
  for (const JsonNode& node : config.items_at("skip")) {
    node.allow_keys({"when", "reason"});
    recipe.skips.push_back({node.at("when").expression(), node.at("reason").text()});
  }
}

}  // namespace

Recipe read_recipe(const JsonNode& config, const std::string& name, const Folder& folder) {
  Recipe recipe{name, config.where(), folder};
  LaunchSpec launch;
  if (config.find("program")) {
    recipe.program = read_program(config);
  } else {
    launch = read_kernel_keys(config, recipe);
  }
  recipe.lets = read_named(config, "let");
  recipe.defines = read_named(config, "defines");
  recipe.constraints = config.expressions_at("constraints");
  read_axes(config, recipe);
  if (!recipe.program) recipe.macros = read_macros(config.at("kernel"), recipe);
  read_reporting(config, recipe);
  recipe.verify = read_verify(config, recipe, launch);
  if (recipe.verify.kind == VerifySpec::Kind::reference) {
    std::erase_if(recipe.code.sources,
                  [&](const auto& entry) { return !recipe.verify.code.sources.contains(entry.first); });
  }

  check_names(recipe);
  if (const auto flaw = memory_axis_flaw(recipe, recipe.memory)) throw config.at("memory").error(*flaw);
  recipe.warnings = unread_parameter_warnings(recipe);
  return recipe;
}

}  // namespace warpsweep
