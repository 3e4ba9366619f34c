#include "commands/init/shader_draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/source_text.h"
#include "base/text.h"
#include "commands/init/shader_arguments.h"

namespace warpsweep::init {
namespace {

// Compiles a shader, with stand-ins for the macros that its host would define.
class ShaderProbe {
 public:
  ShaderProbe(const std::string& source, Code tokens, const Backend& backend, std::string function)
      : source_(source), tokens_(tokens), backend_(backend), function_(std::move(function)) {
    for (bool is_done = false; !is_done;) {
      try {
        own = reflect(std::nullopt);
        is_done = true;
      } catch (const RowFailure& failure) {
        if (define_culprit(split(failure.what(), '\n').front()) || shrink_numbers()) continue;
        throw InputError(
            fmt::format("{}\nif its host defines macros, give them values behind #ifndef", failure.what()));
      }
    }
  }

  ShaderInterface reflect(const std::optional<Shape>& shape) const {
    const Shape sizes = shape.value_or(Shape{{8, 1, 1}});
    std::string macros =
        fmt::format("#define WG_X {}\n#define WG_Y {}\n#define WG_Z {}\n", sizes[0], sizes[1], sizes[2]);
    for (const auto& [name, text] : missing) macros += fmt::format("#define {} {}\n", name, text);
    // With no shape of its own, it could not ask for one.
    const bool needs_shape = !mentions(source_, {"local_size_"});
    return backend_.reflect(
        {.text = macros + source_, .entry_points = {{function_, function_, needs_shape ? sizes : shape}}});
  }

  ShaderInterface own;
  std::map<std::string, std::string> missing;

 private:
  // A missing type is only a syntax error, so the first name in capitals on that line is taken for it.
  bool define_culprit(const std::string& error) {
    const auto is_macro = [&](const std::string& name) {
      return is_identifier(name) && name == uppercase(name) && has(tokens_, name);
    };
    if (const std::string name = word_after(backend_.language.undefined_marks.front(), error); !name.empty())
      return is_macro(name) && missing.emplace(name, "8").second;
    for (const SourceLine& line : source_lines(without_comments(source_))) {
      if (!error.starts_with(fmt::format("{}:{}: error: syntax", line.file_name, line.number))) continue;
      const Tokens words = c_tokens(line.text);
      for (std::size_t i = 0; i < words.size(); ++i) {
        if (is_macro(words[i]) && is_identifier(at(words, i + 1)) && missing.emplace(words[i], "float").second)
          return true;
      }
    }
    return false;
  }

  // A size may be divided by them.
  bool shrink_numbers() {
    bool has_changed = false;
    for (auto& [name, text] : missing) has_changed |= text == "8" && std::exchange(text, "1") == "8";
    return has_changed;
  }

  const std::string& source_;
  Code tokens_;  // A macro that the source defines is gone from them.
  const Backend& backend_;
  std::string function_;
};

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
    if (const auto value = constant_value(between(statement, equals + 1, statement.size())))
      tuning.parameters.emplace_back(at(statement, equals - 1), value);
  }
}

// Returns whether any macro follows the group's size.
bool add_macros(Tuning& tuning, const Preprocessed& file, const ShaderProbe& probe) {
  auto macros = file.macros;
  for (const auto& [name, text] : probe.missing) macros.emplace(name, std::nullopt);
  for (const auto& [name, value] : macros) {
    const auto* const axis = std::ranges::find_if("xyz", [&](char letter) {
      return has(qualifier_values(file.tokens, fmt::format("local_size_{}", letter)), name);
    });
    if (probe.missing.contains(name) && probe.missing.at(name) == "float") {
      tuning.types[name] = "float";
    } else if (axis != std::end("xyz")) {
      tuning.defines.emplace_back(name, "WG_" + uppercase({axis, 1}));
    } else if (has(file.tokens, name)) {
      tuning.parameters.emplace_back(name, value);
    }
  }
  return !tuning.defines.empty();
}

void choose_shapes(StudyDraft& study, const ShaderProbe& probe) {
  const ShaderInterface& own = probe.own;
  Shape wider = own.work_group;
  wider.sizes[0] *= 2;
  const ShaderInterface other = probe.reflect(wider);
  if (other.work_group != wider) {
    study.tuning.shapes_reason =
        "other code uses the names in its local_size; define those from WG_X and WG_Y to compare shapes";
  } else if (own.shared_bytes > 0 && own.shared_bytes == other.shared_bytes) {
    study.tuning.shapes_reason = "guess: its shared arrays need it; size them by gl_WorkGroupSize to compare shapes";
  } else if (own.work_group.total() > 8) {
    study.own_shape = own.work_group.text();
  }
  if (!study.tuning.shapes_reason.empty()) study.tuning.shapes = {own.work_group.text()};
}

bool tests_its_index(const Body& body) {
  const auto is_index = [](const std::string& token) { return token.starts_with("@g") && !token.starts_with("@grid"); };
  return std::ranges::any_of(body.bounds,
                             [&](const auto& bound) {
                               const auto value = body.assigned.find(bound.first);
                               return is_index(bound.first) ||
                                      (value != body.assigned.end() && std::ranges::any_of(value->second, is_index));
                             }) ||
         has(body.code, "greaterThanEqual") || has(body.code, "lessThan");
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

}  // namespace

Draft draft_shader(const std::string& source, const Backend& backend, const std::string& function) {
  if (!backend.reflect) throw InputError("this build of warpsweep cannot compile shaders");
  StudyDraft study{function.empty() ? backend.language.main_function : function};
  const Preprocessed file = preprocess(source, backend.language);
  const ShaderProbe probe(source, file.tokens, backend, study.name);
  const Outline outline = read_outline(file.tokens, backend.language);
  const auto entry = std::ranges::find(outline.functions, study.name, &Function::name);
  const Body body = read_body(
      as_c(entry == outline.functions.end() ? file.tokens : reachable_code(*entry, outline), probe.own), outline);

  study.tuning.kernel_name = study.name;
  add_constants(study.tuning, file.tokens);
  if (!add_macros(study.tuning, file, probe)) choose_shapes(study, probe);
  const std::vector<Variable> variables = variables_of(probe.own);
  const Sizes sizes(body, leaves(variables), study.tuning.parameters);
  study.problem = sizes.problem();
  study.grid = sizes.grid();
  study.grid_counts_groups = sizes.grid_counts_groups();
  study.needs_powers_of_two = study.grid.size() == 1 && probe.own.has_barrier && study.own_shape.empty();
  if (!tests_its_index(body)) require_whole_groups(study, probe.own.work_group);
  study.arguments = guess_shader_arguments(probe.own, variables, body, sizes, backend.language);
  return {{study}};
}

}  // namespace warpsweep::init
