#pragma once

#include <set>
#include <string>

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

// Text is a number or an expression where it can be one, given the `known` names, and otherwise plain text.
Expression axis_value(const std::string& text, const std::string& where, const std::set<std::string>& known);
Axis read_axis(const std::string& name, const JsonNode& node, const std::set<std::string>& known);

// 128, "32x4" or [32, 4].
std::vector<Expression> read_shape(const JsonNode& node);
std::vector<Expression> shape_sizes(const std::string& text, const std::string& where);
WorkGroupAxis read_work_groups(const JsonNode& node, const Recipe& recipe);
WorkGroupAxis auto_work_groups(std::size_t grid_dimensions);
WorkGroupAxis default_work_groups(std::size_t grid_dimensions);

std::vector<Space> parse_memory_axis(const std::vector<std::string>& names);

// Once the recipe has its axes.
BaselineSpec read_baseline(const JsonNode& node, const Recipe& recipe, const std::string& other_key = "");

// A key that becomes a name in expressions or a macro must be a C identifier.
void check_identifier(const std::string& name, const std::string& where);

}  // namespace warpsweep
