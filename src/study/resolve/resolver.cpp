#include "study/resolve/resolver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/digest.h"
#include "base/enum_names.h"
#include "study/model/memory_names.h"
#include "study/model/name_usage.h"
#include "study/resolve/data_file.h"
#include "study/resolve/program_builder.h"

namespace warpsweep {
namespace {

Scope variant_scope(const Recipe& recipe, const Variant& variant, const DeviceInfo& device) {
  Scope scope = recipe_scope(recipe, &device);
  enter_variant(scope, recipe, variant);
  return scope;
}

NamedValues variant_macros(const Recipe& recipe, const Variant& variant, const DeviceInfo& device, Scope& scope) {
  NamedValues macros = device_macros(device);
  macros.emplace_back(memory_macro(variant.memory), Value(true));
  std::vector<std::string> names = recipe.macros;
  names.insert(names.end(), {"WG_X", "WG_Y", "WG_Z"});
  for (const std::string& name : names) macros.emplace_back(name, scope.slot(name).value.value_or(Value()));
  for (const auto& [name, expression] : recipe.defines) macros.emplace_back(name, scope.evaluate(expression));
  return macros;
}

void attach_program(ResolvedVariant& resolved, const Recipe& recipe, const CodeSpec& code, const NamedValues& macros,
                    const DeviceInfo& device, Scope& scope) {
  resolved.plan.tolerance = recipe.verify.tolerance;
  if (resolved.plan.launches().empty()) return;
  Program program =
      located(recipe.file_name, [&] { return build_program(code, macros, resolved.plan, device, scope); });
  const bool is_capped = code.max_registers && scope.holds(code.max_registers);
  if ((is_capped || (code.launch_bounds && scope.holds(code.launch_bounds))) && !can_cap_registers(code, device))
    resolved.warning =
        "'max_registers' and 'launch_bounds' do nothing here; they need an NVIDIA card, and source or PTX";
  resolved.plan.program_key = program.key;
  resolved.program = std::move(program);
}

// Variants that are built in the same way share the build. No two share a run command, which names their own folder.
void attach_commands(ResolvedVariant& resolved, const Recipe& recipe, const Variant& variant, const ProgramSpec& spec,
                     Scope& scope) {
  scope.set("dir", Value(folder_mark));
  const auto command_of = [&](const std::vector<Expression>& words) {
    Command command{.folder = absolute(recipe.folder.path / ".")};
    for (const Expression& word : words) command.words.push_back(scope.text(word));
    for (const auto& [name, value] : spec.environment) command.environment[name] = scope.text(value);
    return command;
  };
  const Command build = command_of(spec.build);
  resolved.program =
      Program{.key = digest(fmt::format("{} {} {}", build.words, build.environment, std::vector{build.folder})),
              .build = build};
  resolved.run = {command_of(spec.run), spec.output ? scope.text(*spec.output) : "", spec.ignored_lines};
  resolved.run->command.environment["WARPSWEEP_VARIANT"] = digest(fmt::format(
      "{}\n{}\n{}\n{}\n{}", recipe.name, describe(named(recipe.problem, variant.problem)),
      describe(named(recipe.parameters, variant.parameters)), name_of(variant.memory), variant.work_group.text()));
}

std::optional<double> amount_of_work(const std::optional<Expression>& expression, Scope& scope) {
  if (!expression) return std::nullopt;
  const double amount = scope.real(*expression);
  if (amount < 0) throw LocatedError(expression->where(), "the amount of work is negative");
  return amount > 0 ? std::optional(amount) : std::nullopt;
}

// A plan that only fills its outputs.
ResolvedVariant expected_files(const Recipe& recipe, const Variant& model, Scope& scope) {
  Plan plan = resolve_steps(recipe, {}, model.work_group, scope).plan;
  std::erase_if(plan.buffers, [](const Buffer& buffer) { return !buffer.is_compared(); });
  plan.texture_objects.clear();
  plan.holds_expected_files = true;
  for (Buffer& buffer : plan.buffers) {
    const Expression& file =
        std::ranges::find(recipe.verify.expected, buffer.name, &NamedExpressions::value_type::first)->second;
    if (buffer.reduce != Reduce::none) {  // The file holds the folded value.
      buffer.width = buffer.height = buffer.depth = 1;
      buffer.pitch_bytes = buffer.row_bytes();
    }
    buffer.fill = located(file.where(), [&] { return fill_from_file(recipe.folder.path / scope.text(file), buffer); });
    buffer.space = Space::global;
    buffer.placement.reset();
    buffer.variable.clear();
    buffer.native.reset();
    buffer.has_row_table = false;
  }
  return {{std::move(plan)}};
}

}  // namespace

ResolvedVariant resolve_variant(const Recipe& recipe, const Variant& variant, const DeviceInfo& device) {
  Scope scope = variant_scope(recipe, variant, device);
  for (const SkipRule& rule : recipe.skips) {
    if (scope.evaluate(rule.when).truthy()) return {{.skip_reason = rule.reason}};
  }
  ResolvedVariant resolved{resolve_steps(recipe, recipe.steps, variant.work_group, scope)};
  const NamedValues macros = variant_macros(recipe, variant, device, scope);
  attach_program(resolved, recipe, recipe.code, macros, device, scope);
  for (const auto& [name, value] : macros) {
    if (!name.starts_with("WS_") && resolved.program)
      resolved.macros.emplace_back(name, Value(macro_text(name, value)));
  }
  if (recipe.program) attach_commands(resolved, recipe, variant, *recipe.program, scope);
  resolved.kernel_places_buffers = recipe.kernel_places_buffers;
  resolved.bytes = amount_of_work(recipe.bytes, scope);
  resolved.flops = amount_of_work(recipe.flops, scope);
  return resolved;
}

ResolvedVariant resolve_reference(const Recipe& recipe, Variant model, const DeviceInfo& device,
                                  std::int64_t most_threads) {
  const VerifySpec& verify = recipe.verify;
  Scope scope = variant_scope(recipe, model, device);
  if (verify.kind == VerifySpec::Kind::expected) return expected_files(recipe, model, scope);

  // Its buffers are ordinary ones, whichever memory the variants use.
  if (std::ranges::find(recipe.memory, Space::global) != recipe.memory.end()) model.memory = Space::global;
  const std::size_t dimensions = std::max<std::size_t>(grid_dimensions(verify.steps), 1);
  const auto counts_groups = [](const StepSpec* step) { return step->launch.grid_counts_groups; };
  if (model.work_group.dimensions() > dimensions && std::ranges::none_of(with_nested(verify.steps), counts_groups))
    model.work_group = {{model.work_group.total(), 1, 1}};
  if (!verify.work_group.empty()) model.work_group = resolve_shape(verify.work_group, scope);
  while ((verify.work_group.empty() || recipe.folder.is_embedded) &&
         model.work_group.total() > std::max<std::int64_t>(most_threads, 1))
    *std::ranges::max_element(model.work_group.sizes) /= 2;
  enter_variant(scope, recipe, model);
  NamedValues own_macros;
  for (const auto& [name, expression] : verify.parameters) {
    const Value value = scope.evaluate(expression);
    scope.set(name, value);
    if (std::ranges::find(recipe.parameters, name, &Axis::name) == recipe.parameters.end())
      own_macros.emplace_back(name, value);
  }
  ResolvedVariant resolved{resolve_steps(recipe, verify.steps, model.work_group, scope)};
  NamedValues macros = variant_macros(recipe, model, device, scope);
  macros.insert(macros.end(), own_macros.begin(), own_macros.end());
  attach_program(resolved, recipe, verify.code, macros, device, scope);
  return resolved;
}

std::vector<Metric> resolve_metrics(const Recipe& recipe, const Variant& variant, const DeviceInfo& device,
                                    const NamedValues& measured) {
  Scope scope = variant_scope(recipe, variant, device);
  for (const auto& [name, value] : measured) scope.set(name, value);
  std::vector<Metric> metrics;
  for (const MetricSpec& spec : recipe.metrics) {
    Metric& metric = metrics.emplace_back(Metric{spec.name, std::nullopt, spec.unit});
    try {
      metric.value = scope.real(spec.value);
    } catch (const LocatedError&) {
      metric.value.reset();  // Such as a division by a counter that reads 0 on this device.
    }
  }
  return metrics;
}

}  // namespace warpsweep
