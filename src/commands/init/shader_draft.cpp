#include "commands/init/shader_draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "commands/init/shader_arguments.h"
#include "commands/inspect/shader_probe.h"

namespace warpsweep::init {
namespace {

constexpr std::string_view indexes = "gl_GlobalInvocationID gl_WorkGroupID gl_LocalInvocationID";

// Also those that only a conversion or a swizzle of an index shows, as in ivec2(gl_GlobalInvocationID).
std::size_t dimensions_in(Code code, const ShaderInterface& shader) {
  std::size_t dimensions = shader.work_group.dimensions();
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (is_any(code[i], "ivec2 uvec2") && at(code, i + 1) == "(" && is_any(at(code, i + 2), indexes))
      dimensions = std::max<std::size_t>(dimensions, 2);
    if (is_any(code[i], indexes) && at(code, i + 1) == "." && is_any(at(code, i + 2), "xy xyz"))
      dimensions = std::max(dimensions, at(code, i + 2).size());
  }
  return dimensions;
}

// Into the forms of C that the guesses know: no conversions or names of uniform blocks, indexes by their axis, and an
// atomic's address.
Tokens as_c(Code code, const ShaderInterface& shader) {
  Tokens plain;
  std::map<std::string, std::string> aliases;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const auto block = std::ranges::find(shader.slots, code[i], &Slot::instance);
    if (block != shader.slots.end() && block->kind != Slot::Kind::storage && at(code, i + 1) == ".") {
      ++i;
      continue;
    }
    const bool has_axis = at(code, i + 1) == "." && is_any(at(code, i + 2), "x y z");
    if (is_any(code[i], "int uint ivec2 uvec2 ivec3 uvec3") && at(code, i + 1) == "(") continue;
    if (is_any(code[i], indexes) && !has_axis) {
      const std::size_t equals = plain.size() - (at(plain, plain.size() - 1) == "(" ? 2 : 1);
      if (at(plain, equals) == "=") aliases[at(plain, equals - 1)] = code[i];
    }
    plain.push_back(has_axis && aliases.contains(code[i]) ? aliases[code[i]] : code[i]);
    if (code[i] == "(" && at(code, i - 1).starts_with("atomic")) plain.emplace_back("&");
  }
  const std::string last_axis(1, std::string_view("xyz").at(dimensions_in(code, shader) - 1));
  if (last_axis != "x") plain.insert(plain.end(), {";", "gl_LocalInvocationID", ".", last_axis, ";"});
  return plain;
}

// The values of "name = value" in layouts, such as the ids of the group's sizes.
Tokens qualifier_values(Code code, std::string_view names) {
  Tokens values;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (is_any(code[i], names)) values.push_back(at(code, i + 2));
  }
  return values;
}

void add_constants(Tuning& tuning, Code code) {
  const Tokens shape_ids = qualifier_values(code, "local_size_x_id local_size_y_id local_size_z_id");
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != "constant_id" || has(shape_ids, at(code, i + 2))) continue;
    const Code statement = between(code, i + 3, i + 3 + position(between(code, i + 3, code.size()), ";"));
    const std::size_t equals = position(statement, "=");
    const auto value = constant_value(between(statement, equals + 1, statement.size()));
    if (value && is_identifier(at(statement, equals - 1)) && !at(statement, equals - 1).starts_with("WG_"))
      tuning.parameters.emplace_back(at(statement, equals - 1), value);
  }
}

// Returns whether any macro follows the group's size.
bool add_macros(Tuning& tuning, const Preprocessed& file, const ShaderProbe& probe) {
  auto macros = file.macros;
  for (const auto& [name, kind] : probe.missing) macros.emplace(name, std::nullopt);
  for (const auto& [name, value] : macros) {
    const auto* const axis = std::ranges::find_if("xyz", [&](char letter) {
      return has(qualifier_values(file.tokens, fmt::format("local_size_{}", letter)), name);
    });
    if (probe.missing.contains(name) && probe.missing.at(name) == ShaderProbe::StandIn::type) {
      tuning.types[name] = "float";
    } else if (is_any(name, "WG_X WG_Y WG_Z") ||
               std::ranges::count(tuning.parameters, name, &Settings::value_type::first) > 0) {
      continue;
    } else if (axis != std::end("xyz")) {
      tuning.defines.emplace_back(name, "WG_" + uppercase({axis, 1}));
    } else if (has(file.tokens, name)) {
      tuning.parameters.emplace_back(name, value);
    }
  }
  return !tuning.defines.empty();
}

// A size that the host sets has only a stand-in, or the default of 1.
bool names_its_shape(const Preprocessed& file, const ShaderProbe& probe) {
  const Tokens sizes = qualifier_values(file.tokens, "local_size_x local_size_y local_size_z");
  const auto stands_in = [&](const std::string& size) {
    return probe.missing.contains(size) ||
           (size == "WG_X" && !file.macros.contains(size) && probe.own.work_group[0] == ShaderProbe::usual_side);
  };
  return !sizes.empty() && std::ranges::none_of(sizes, stands_in) &&
         (probe.own.work_group.total() > 1 || !has(file.tokens, "local_size_x_id"));
}

void choose_shapes(StudyDraft& study, const ShaderProbe& probe) {
  const ShaderInterface& own = probe.own;
  Shape wider = own.work_group;
  wider.sizes[0] *= 2;
  const auto other = probe.reflect_if_valid(wider);
  if (other && other->work_group != wider) {
    study.tuning.shapes_reason = "other code depends on it; make that follow WG_X and WG_Y to compare shapes";
  } else if (other && own.shared_bytes > 0 && own.shared_bytes == other->shared_bytes) {
    study.tuning.shapes_reason = "guess: its shared arrays need it; size them by gl_WorkGroupSize to compare shapes";
  }
  if (!study.tuning.shapes_reason.empty()) study.tuning.shapes = {own.work_group.text()};
}

bool tests_its_index(const Body& body) {
  const auto is_index = [](const std::string& token) { return token.starts_with("@g") && !token.starts_with("@grid"); };
  const auto bounds_index = [&](const auto& bound) {
    const Tokens value = body.assigned.contains(bound.first) ? body.assigned.at(bound.first) : Tokens{bound.first};
    return !has(value, "[") && std::ranges::any_of(value, is_index);
  };
  return std::ranges::any_of(body.bounds, bounds_index) || has(body.code, "greaterThanEqual") ||
         has(body.code, "lessThan");
}

// A shader that never tests its index needs a grid of whole groups, its own among them.
void require_whole_groups(StudyDraft& study, const Shape& own) {
  for (std::size_t axis = 0; axis < study.grid.size(); ++axis) {
    const std::string size = study.grid[axis].text();
    study.constraints.push_back(fmt::format("{} % WG_{} == 0", size, "XYZ"[axis]));
    for (auto& [name, value] : study.problem) {
      if (name == size && value) value = round_up(*value, std::lcm(own[axis], study.grid.size() == 1 ? 1024 : 32));
    }
  }
}

StudyDraft draft_shader(const KernelSource& source, const HostMacros& macros, const Backend& backend,
                        const std::string& function) {
  StudyDraft study{function};
  const Preprocessed file = preprocess(source.module ? backend.language.shader_files.decompile(source.text, function)
                                                     : guarded_definitions(macros) + source.text,
                                       backend.language);
  const ShaderProbe probe(source, file.tokens, backend, function, macros);
  const Outline outline = read_outline(file.tokens, backend.language);
  const auto entry = std::ranges::find(outline.functions, source.module ? "main" : function, &Function::name);
  const Body body = read_body(
      as_c(entry == outline.functions.end() ? file.tokens : reachable_code(*entry, outline), probe.own), outline);

  study.tuning.kernel_name = study.name;
  add_constants(study.tuning, file.tokens);
  if (!add_macros(study.tuning, file, probe)) choose_shapes(study, probe);
  const std::vector<Variable> variables = variables_of(probe.own);
  if (study.tuning.shapes.empty() && names_its_shape(file, probe)) study.own_shape = probe.own.work_group.text();
  Sizes sizes(body, leaves(variables), study.tuning.parameters);
  constexpr double most_threads = 1 << 20;  // More take minutes to check where the device is a CPU.
  constexpr double most_groups = 65535;     // All that Vulkan and OpenGL promise.
  const std::int64_t width = study.own_shape.empty() && study.tuning.shapes.empty() ? 32 : probe.own.work_group[0];
  sizes.limit_grid(most_threads, most_groups * static_cast<double>(sizes.grid_counts_groups() ? 1 : width));
  study.problem = sizes.problem();
  study.grid = sizes.grid();
  study.grid_counts_groups = sizes.grid_counts_groups();
  study.needs_powers_of_two = study.grid.size() == 1 && probe.own.has_barrier && study.own_shape.empty();
  if (!tests_its_index(body)) require_whole_groups(study, probe.own.work_group);
  study.arguments = guess_shader_arguments(probe.own, variables, body, sizes, backend.language);
  return study;
}

}  // namespace

Draft draft_shaders(const KernelSource& source, const HostMacros& macros, const Backend& backend,
                    const std::string& function) {
  if (!backend.reflect) throw InputError("this build of warpsweep cannot compile shaders");
  if (!source.module || !function.empty())
    return {{draft_shader(source, macros, backend, function.empty() ? backend.language.main_function : function)}};
  Draft draft;
  for (const auto& entry : source.module->entries)
    draft.studies.push_back(draft_shader(source, macros, backend, entry.name));
  return draft;
}

}  // namespace warpsweep::init
