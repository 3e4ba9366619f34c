#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "study/t1/translation.h"

namespace warpsweep {
namespace {

// The size of the grid or of the work-group along one axis.
struct T1Size {
  std::string expression;
  JsonNode origin;
};
using T1Sizes = std::vector<T1Size>;

constexpr std::array t1_axes{"X", "Y", "Z"};

T1Sizes t1_sizes(const JsonNode& node) {
  node.allow_keys({t1_axes.begin(), t1_axes.end()});
  T1Sizes sizes{{t1_expression(node.at("X")), node.at("X")}};
  for (const char* axis : {"Y", "Z"}) {
    const auto size = node.find(axis);
    sizes.push_back({size ? t1_expression(*size) : "1", size.value_or(node)});
  }
  return sizes;
}

std::string block_size_name(std::size_t axis) { return "block_size_" + lowercase(t1_axes.at(axis)); }

// Kernel Tuner never reads LocalSize: it goes by the parameters' names.
T1Sizes t1_work_group(const JsonNode& kernel, T1Translation& translation) {
  T1Sizes sizes = t1_sizes(kernel.at("LocalSize"));
  for (std::size_t axis = 0; axis < sizes.size() && translation.is_kernel_tuners; ++axis) {
    const std::string name = block_size_name(axis);
    if (!translation.values_of(name) || sizes[axis].expression == name) continue;
    translation.warn(sizes[axis].origin, fmt::format("the parameter {} sets this size, as in Kernel Tuner", name));
    sizes[axis].expression = name;
  }
  return sizes;
}

bool grid_follows_problem_size(const JsonNode& kernel, const T1Translation& translation) {
  const bool has_divisors =
      std::ranges::any_of(t1_axes, [&](const std::string& axis) { return !kernel.items_at("GridDiv" + axis).empty(); });
  return has_divisors || (translation.is_kernel_tuners &&
                          (translation.values_of(block_size_name(0)) != nullptr || !kernel.find("GlobalSize")));
}

T1Sizes groups_from_problem_size(const JsonNode& kernel, const T1Sizes& work_group) {
  const JsonNode problem_size = kernel.at("ProblemSize");
  const std::vector<JsonNode> extents = problem_size.items();
  if (extents.empty() || extents.size() > t1_axes.size()) throw problem_size.error("a grid has one to three sizes");
  T1Sizes groups;
  for (std::size_t axis = 0; axis < t1_axes.size(); ++axis) {
    if (axis >= extents.size()) {
      groups.push_back({"1", problem_size});
      continue;
    }
    const std::string key = std::string("GridDiv") + t1_axes.at(axis);
    std::vector<std::string> divisors;
    for (const JsonNode& divisor : kernel.items_at(key)) divisors.push_back(t1_expression(divisor));
    if (divisors.empty()) divisors.push_back(work_group[axis].expression);
    groups.push_back({fmt::format("ceil_div({}, ({}))", t1_expression(extents[axis]), fmt::join(divisors, ") * (")),
                      kernel.find(key).value_or(extents[axis])});
  }
  return groups;
}

void translate_problem_size(const JsonNode& node, T1Translation& translation) {
  std::vector<std::string> extents;
  for (const JsonNode& extent : node.items()) extents.push_back(t1_expression(extent));
  const std::string text = fmt::to_string(fmt::join(extents, ", "));
  translation.put("let.ProblemSize", node.is_list() ? "[" + text + "]" : text, node);
}

void define_kernel_tuners_macros(const T1Sizes& work_group, const T1Sizes& groups, T1Translation& translation) {
  const auto define = [&](const std::string& name, const T1Size& size) {
    if (!translation.values_of(name)) translation.put("defines." + name, "int(" + size.expression + ")", size.origin);
  };
  define("kernel_tuner", {"1", groups[0].origin});
  for (std::size_t axis = 0; axis < t1_axes.size(); ++axis) {
    define(block_size_name(axis), work_group[axis]);
    define("grid_size_" + lowercase(t1_axes.at(axis)), groups[axis]);
  }
}

bool global_size_counts_groups(const JsonNode& kernel, const T1Translation& translation) {
  std::vector<std::string> types = t1_languages();
  for (const Backend& backend : all_backends()) {
    if (backend.language.is_for_shaders()) types.push_back(backend.title);
  }
  const Backend& named = backend_named(t1_choice(kernel, "GlobalSizeType", types, translation.backend->title));
  return named.language.is_for_shaders() || named.t1_size_counts_groups;
}

}  // namespace

void translate_t1_launch(const JsonNode& kernel, T1Translation& translation) {
  if (const auto modifiers = kernel.find("Modifiers"))
    throw modifiers->error("this draft of T1 is not supported; write GlobalSize and LocalSize as expressions");
  if (const auto problem_size = kernel.find("ProblemSize")) translate_problem_size(*problem_size, translation);

  const T1Sizes work_group = t1_work_group(kernel, translation);
  const bool follows_problem = grid_follows_problem_size(kernel, translation);
  const T1Sizes grid =
      follows_problem ? groups_from_problem_size(kernel, work_group) : t1_sizes(kernel.at("GlobalSize"));
  const bool counts_groups = follows_problem || global_size_counts_groups(kernel, translation);
  std::size_t dimensions = t1_axes.size();
  while (dimensions > 1 && grid[dimensions - 1].expression == "1" && work_group[dimensions - 1].expression == "1")
    --dimensions;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    translation.put(fmt::format("work_group[0][{}]", axis), work_group[axis].expression, work_group[axis].origin);
    translation.put(fmt::format("{}[{}]", counts_groups ? "groups" : "global_size", axis), grid[axis].expression,
                    grid[axis].origin);
  }
  if (follows_problem) define_kernel_tuners_macros(work_group, grid, translation);
  if (const auto bytes = kernel.find("SharedMemory")) translation.put("shared_bytes", t1_expression(*bytes), *bytes);
}

}  // namespace warpsweep
