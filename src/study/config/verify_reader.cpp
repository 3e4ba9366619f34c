#include "study/config/verify_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/enum_names.h"
#include "study/config/argument_reader.h"
#include "study/config/axis_reader.h"
#include "study/config/code_reader.h"
#include "study/config/step_reader.h"
#include "study/expression/scope.h"

namespace warpsweep {
namespace {

std::optional<double> tolerance_at(const JsonNode& node, const std::string& key) {
  const auto expression = node.expression_at(key);
  if (!expression) return std::nullopt;
  const double tolerance = Scope().real(*expression);
  if (tolerance < 0) throw node.at(key).error("a tolerance cannot be negative");
  return tolerance;
}

NamedExpressions read_expected(const JsonNode& node, const Recipe& recipe) {
  std::vector<std::string> outputs;
  for (const auto& [name, argument] : buffer_specs(recipe.arguments)) {
    if (argument->role == Role::output || argument->role == Role::inout) outputs.push_back(name);
  }
  NamedExpressions files;
  for (const auto& [name, file] : node.members()) {
    if (std::ranges::find(outputs, name) == outputs.end()) throw node.error(unknown_name("output", name, outputs));
    files.emplace_back(name, file.text_template());
  }
  for (const std::string& name : outputs) {
    if (!node.find(name))
      throw node.error(fmt::format("the output '{}' has no file; name one, or give it the role 'scratch'", name));
  }
  return files;
}

void read_reference(const JsonNode& node, const JsonNode& config, const Recipe& recipe, LaunchSpec launch,
                    VerifySpec& verify) {
  const auto file = node.find("file");
  verify.code = file ? read_code(*file, config.at("kernel"), recipe.folder) : recipe.code;
  verify.code.compiler = recipe.code.compiler;
  for (const auto& [backend, source] : recipe.code.sources) {
    if (verify.code.sources.contains(backend) || (source.is_portable && backend_named(backend).takes_portable_files))
      continue;
    throw node.error(fmt::format("the reference has no source for {}", backend));
  }
  if (const auto kernel = node.find("kernel")) launch.kernel = kernel->text_template();
  if (const auto shape = node.find("work_group")) verify.work_group = read_shape(*shape);
  verify.steps = read_steps(node, read_launch_size(node, std::move(launch)), recipe.arguments);
  for (const auto& [name, value] : node.members_at("parameters")) {
    check_identifier(name, value.where());
    const Axis axis = read_axis(name, value, {});
    if (axis.values.size() != 1) throw value.error("the reference takes one value");
    verify.parameters.emplace_back(name, axis.values.front());
  }
}

// Other shapes may agree with each other in being wrong, so a module that may assume its own is held to that one.
VerifySpec or_against_own_shape(VerifySpec verify, const Recipe& recipe, const LaunchSpec& launch) {
  if (!launch.kernel || has_several_languages(recipe.code)) return verify;
  const std::optional<ModuleOutline>& module = recipe.code.sources.begin()->second.module;
  if (!module) return verify;
  for (const auto& [name, shape] : module->entries) {
    if (!shape || (module->entries.size() > 1 && name != launch.kernel->text())) continue;
    if (!launch.grid_counts_groups && shape->dimensions() > grid_dimensions(recipe.steps)) continue;  // It cannot run.
    verify.kind = VerifySpec::Kind::reference;
    verify.is_own_shape = true;
    verify.code = recipe.code;
    verify.steps = recipe.steps;
    verify.work_group = shape_sizes(shape->text(), recipe.file_name);
  }
  return verify;
}

}  // namespace

VerifySpec read_verify(const JsonNode& config, const Recipe& recipe, LaunchSpec launch) {
  using Kind = VerifySpec::Kind;
  const auto node = config.find("verify");
  if (node && node->is_boolean() && !node->boolean()) return {.kind = Kind::off};
  if (!node || node->is_boolean()) return or_against_own_shape({}, recipe, launch);
  node->allow_keys({"kernel", "expected", "rtol", "atol", "file", "work_group", "global_size", "groups", "shared_bytes",
                    "cooperative", "cluster", "global_offset", "steps", "parameters"});
  VerifySpec verify{.tolerance = {tolerance_at(*node, "rtol"), tolerance_at(*node, "atol")}};
  if (const auto expected = node->find("expected")) {
    node->allow_keys({"expected", "rtol", "atol"});
    verify.kind = Kind::expected;
    verify.expected = read_expected(*expected, recipe);
  } else if (node->find("kernel") || node->find("steps")) {
    verify.kind = Kind::reference;
    read_reference(*node, config, recipe, std::move(launch), verify);
  } else if (std::ssize(node->members()) >
             int{verify.tolerance.rtol.has_value()} + int{verify.tolerance.atol.has_value()}) {
    throw node->error("the key 'kernel' is missing");
  } else {
    return or_against_own_shape(verify, recipe, launch);
  }
  return verify;
}

}  // namespace warpsweep
