#include "study/config/axis_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "study/expression/blank.h"
#include "study/model/auto_shapes.h"
#include "study/model/memory_names.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

// Text such as "32x8" is a shape, and any other an expression for one size.
std::vector<Expression> shape_or_size(const JsonNode& node) {
  if (node.text() == blank_mark) throw blank_error(node.where());
  try {
    return shape_sizes(node.text(), node.where());
  } catch (const LocatedError&) {
    try {
      return {node.expression()};
    } catch (const LocatedError&) {
      throw node.error(
          fmt::format(R"('{}' is not a shape: write 128, "32x8" or an expression such as "8 * TILE")", node.text()));
    }
  }
}

}  // namespace

Expression axis_value(const std::string& text, const std::string& where, const std::set<std::string>& known) {
  const auto is_known = [&](const std::string& name) { return known.contains(name) || name.starts_with("device."); };
  try {
    Expression parsed(text, where);
    const SyntaxNode& root = parsed.tree().root;
    if (root.kind == SyntaxNode::Kind::constant && root.constant.kind() == Value::Kind::real) {
      return {number_as_written(root.constant.real(), text), where};
    }
    if (parsed.names().empty() || std::ranges::any_of(parsed.names(), is_known)) return parsed;
  } catch (const LocatedError&) {
    if (text.find("device.") != std::string::npos || trimmed(text).starts_with('[')) throw;
  }
  return {Value(text), where};
}

Axis read_axis(const std::string& name, const JsonNode& node, const std::set<std::string>& known) {
  Axis axis{name};
  for (const JsonNode& item : node.items()) {
    axis.values.push_back(item.is_text() ? axis_value(item.text(), item.where(), known) : item.expression());
  }
  if (axis.values.empty()) throw node.error("the list is empty");
  return axis;
}

std::vector<Expression> shape_sizes(const std::string& text, const std::string& where) {
  std::vector<Expression> sizes;
  for (const std::int64_t size : located(where, [&] { return parse_shape(text); }).sizes)
    sizes.emplace_back(Value(size), where);
  return sizes;
}

std::vector<Expression> read_shape(const JsonNode& node) {
  if (node.is_text()) return shape_or_size(node);
  std::vector<Expression> sizes;
  for (const JsonNode& item : node.items()) sizes.push_back(item.expression());
  if (sizes.empty() || sizes.size() > 3) throw node.error("a shape has one to three sizes");
  return sizes;
}

WorkGroupAxis auto_work_groups(std::size_t grid_dimensions) {
  WorkGroupAxis axis{.is_auto = true};
  for (const Shape& shape : auto_shapes(grid_dimensions))
    axis.shapes.push_back(shape_sizes(shape.text(), "work_group"));
  return axis;
}

WorkGroupAxis read_work_groups(const JsonNode& node, const Recipe& recipe) {
  // A config may have an axis of that name.
  if (node.is_text() && lowercase(trimmed(node.text())) == "auto" &&
      !declared_names(recipe).contains(trimmed(node.text())))
    return auto_work_groups(grid_dimensions(recipe.steps));
  WorkGroupAxis axis;
  if (!node.is_object()) {
    for (const JsonNode& item : node.items()) axis.shapes.push_back(read_shape(item));
    if (axis.shapes.empty()) throw node.error("the list is empty");
    return axis;
  }
  node.allow_keys({"x", "y", "z"});
  for (const char* key : {"x", "y", "z"}) {
    Axis& sizes = axis.product.emplace_back(Axis{"WG_" + uppercase(key), node.expressions_at(key)});
    if (!node.find(key)) sizes.values.emplace_back(Value(std::int64_t{1}), node.where());
    if (sizes.values.empty()) throw node.at(key).error("the list is empty");
  }
  return axis;
}

WorkGroupAxis default_work_groups(std::size_t grid_dimensions) {
  WorkGroupAxis axis;
  const char* const shapes = grid_dimensions > 1 ? "32,32x4,32x8,128,256" : "32,64,128,256,512";
  for (const std::string& shape : split(grid_dimensions == 0 ? "1" : shapes, ',')) {
    axis.shapes.push_back(shape_sizes(shape, "work_group"));
  }
  return axis;
}

std::vector<Space> parse_memory_axis(const std::vector<std::string>& names) {
  std::vector<Space> spaces;
  for (const std::string& name : names) {
    const Space space = parse_space(name);
    if (std::ranges::find(spaces, space) == spaces.end()) spaces.push_back(space);
  }
  if (spaces.empty()) throw InputError("the list is empty");
  return spaces;
}

BaselineSpec read_baseline(const JsonNode& node, const Recipe& recipe, const std::string& other_key) {
  std::vector<std::string> axes{"work_group"};
  if (!recipe.memory.empty()) axes.emplace_back("memory");
  for (const Axis& axis : recipe.parameters) axes.push_back(axis.name);
  BaselineSpec baseline;
  for (const auto& [name, value] : node.members()) {
    if (!name.empty() && name == other_key) continue;
    if (std::ranges::count(recipe.problem, name, &Axis::name) > 0)
      throw value.error(fmt::format("'{}' is part of the problem, and every problem has its baseline", name));
    if (std::ranges::count(axes, name) == 0) throw node.error(unknown_name("axis", name, axes));
    if (name == "work_group") {
      baseline.work_group = read_shape(value);
    } else if (name == "memory") {
      baseline.memory = located(value.where(), [&, &word = value] { return parse_space(word.text()); });
    } else {
      std::set<std::string> known = declared_names(recipe);
      known.erase(name);
      const Axis axis = read_axis(name, value, known);
      if (axis.values.size() != 1) throw value.error("the baseline takes one value");
      baseline.parameters.emplace_back(name, axis.values.front());
    }
  }
  return baseline;
}

void check_identifier(const std::string& name, const std::string& where) {
  if (is_identifier(name)) return;
  throw LocatedError(where, fmt::format("'{}' is not a valid name: use the letters A to Z, digits and _", name));
}

}  // namespace warpsweep
