#include "commands/init/tuning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/shape.h"
#include "base/text.h"
#include "commands/init/names.h"
#include "study/expression/blank.h"

namespace warpsweep::init {
namespace {

bool is_type_parameter(Code parameter) { return is_any(at(parameter, 0), "typename class"); }
std::string name_in(Code parameter) { return at(parameter, position(parameter, "=") - 1); }
Code default_in(Code parameter) { return between(parameter, position(parameter, "=") + 1, parameter.size()); }

std::vector<Code> attribute_arguments(Code head, std::string_view name) {
  return split_at(inside(head, position(head, name) + 1), ",");
}

// Whether each thread has its own place in the array, as opposed to looping over it.
bool is_indexed_by_thread(const std::string& array, const Body& body) {
  const auto is_local = [](const std::string& token) { return token.starts_with("@local"); };
  for (std::size_t i = 0; i < body.code.size(); ++i) {
    if (body.code[i] != array || at(body.code, i + 1) != "[") continue;
    const std::string& index = at(body.code, i + 2);
    const auto value = body.assigned.find(index);
    if (is_local(index)) return true;
    if (value != body.assigned.end() && !body.bounds.contains(index) && std::ranges::any_of(value->second, is_local))
      return true;
  }
  return false;
}

// The sizes of the first such shared array with as many dimensions as the grid, x first, less any padding or halo.
std::vector<Code> shared_tile(Code code, const Body& body) {
  const std::size_t dimensions = body.dimensions();
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (!is_any(code[i], "__shared__ __local local")) continue;
    std::vector<Code> sizes;
    const Code rest = between(code, i, i + 100);
    for (std::size_t open = next_stop(rest, 0, "[ ; ="); at(rest, open) == "["; open = closing(rest, open) + 1) {
      const Code size = inside(rest, open);
      sizes.insert(sizes.begin(), size.first(next_stop(size, 0, "+")));
    }
    if (sizes.size() == dimensions && !sizes.front().empty() &&
        is_indexed_by_thread(at(rest, position(rest, "[") - 1), body))
      return sizes;
  }
  return {};
}

class TuningGuesser {
 public:
  TuningGuesser(const Function& kernel, const Outline& outline, const Body& body)
      : kernel_(kernel),
        outline_(outline),
        dimensions_(body.dimensions()),
        required_(attribute_arguments(kernel.head, "reqd_work_group_size")),
        tile_(shared_tile(kernel.body, body)) {}

  Tuning tuning;

  // The name of the work-group's size that a macro or a template parameter stands for, if any.
  std::optional<std::string> as_shape_name(const std::string& name) {
    std::optional<std::size_t> axis = work_group_axis(name);
    const std::vector<Code>& sizes = required_.empty() ? tile_ : required_;
    for (std::size_t i = 0; i < std::min<std::size_t>(sizes.size(), 3); ++i) {
      if (sizes[i].size() != 1 || sizes[i][0] != name || meaning_of(name) == Meaning::bins) continue;
      axis = !axis || axis == i ? i : every_axis;
    }
    if (!axis) return std::nullopt;
    if (axis == every_axis && dimensions_ > 1) {
      tuning.shapes = dimensions_ == 2 ? Tokens{"8x8", "16x16", "32x32"} : Tokens{"4x4x4", "8x8x8"};
      tuning.shapes_reason = fmt::format("guess: {} is every side of the group", name);
    }
    return fmt::format("WG_{}", "XYZX"[*axis]);
  }

  void add_template_arguments() {
    Tokens arguments;
    for (const Code parameter : split_declarations(kernel_.template_parameters)) {
      const std::string name = name_in(parameter);
      const auto shape_name = is_type_parameter(parameter) ? std::nullopt : as_shape_name(name);
      arguments.push_back("{" + shape_name.value_or(name) + "}");
      if (!shape_name && !is_type_parameter(parameter)) tuning.parameters.emplace_back(name, default_of(parameter));
    }
    tuning.kernel_name =
        arguments.empty() ? kernel_.name : fmt::format("{}<{}>", kernel_.name, fmt::join(arguments, ", "));
  }

  void add_macro(const std::string& name, std::optional<std::int64_t> value) {
    if (const auto shape_name = as_shape_name(name)) {
      tuning.defines.emplace_back(name, *shape_name);
    } else {
      tuning.parameters.emplace_back(name, value);
    }
  }

  void limit_shapes() {
    if (has(kernel_.body, "this_cluster")) tuning.cluster = blank_mark;
    if (const auto cluster = fixed_shape(attribute_arguments(kernel_.head, "__cluster_dims__")))
      tuning.cluster = cluster->text();
    const auto tile = fixed_shape(tile_);
    if (const auto required = fixed_shape(required_)) {
      tuning.shapes = {required->text()};
      tuning.shapes_reason = "the kernel requires it";
    } else if (tile && tile->total() >= 32 && tile->total() <= 1024) {
      tuning.shapes = {tile->text()};
      tuning.shapes_reason = "guess: its shared array's size; size that by WG_X and WG_Y to compare shapes";
    }
  }

 private:
  std::optional<std::int64_t> default_of(Code parameter) const {
    const Code given = default_in(parameter);
    return is_any(at(given, 0), "true false") ? std::optional<std::int64_t>(given[0] == "true")
                                              : outline_.value_of(given);
  }

  std::optional<Shape> fixed_shape(const std::vector<Code>& sizes) const {
    if (sizes.empty() || sizes.size() > 3) return std::nullopt;
    Shape shape;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      shape.sizes.at(i) = outline_.value_of(sizes[i]).value_or(0);
      if (shape[i] < 1) return std::nullopt;
    }
    return shape;
  }

  const Function& kernel_;
  const Outline& outline_;
  std::size_t dimensions_;
  std::vector<Code> required_;
  std::vector<Code> tile_;
};

}  // namespace

TypeAxes template_types(const Function& kernel) {
  TypeAxes types;
  for (const Code parameter : split_declarations(kernel.template_parameters)) {
    if (!is_type_parameter(parameter)) continue;
    const std::string given = fmt::to_string(fmt::join(default_in(parameter), " "));
    types[name_in(parameter)] = find_element_type(given) ? given : "float";
  }
  return types;
}

Tuning guess_tuning(const Function& kernel, const Outline& outline, const Preprocessed& file, const Body& body,
                    TypeAxes types) {
  TuningGuesser guesser(kernel, outline, body);
  guesser.add_template_arguments();
  Tokens code = reachable_code(kernel, outline);
  for (const char* attribute : {"reqd_work_group_size", "__launch_bounds__", "WS_BOUNDS"})
    std::ranges::copy(inside(kernel.head, position(kernel.head, attribute) + 1), std::back_inserter(code));
  for (const Code symbol : outline.constant_symbols) std::ranges::copy(symbol, std::back_inserter(code));
  // The whole file is compiled, so what another kernel misses needs a value too.
  for (const auto& [name, value] : file.macros) {
    if (!value || has(code, name)) guesser.add_macro(name, value);
  }
  std::erase_if(types, [&](const auto& type) { return file.macros.contains(type.first); });
  guesser.limit_shapes();
  guesser.tuning.types = std::move(types);
  return std::move(guesser.tuning);
}

}  // namespace warpsweep::init
