#include "study/model/recipe.h"

#include <algorithm>

#include "backends/table.h"

namespace warpsweep {

std::vector<std::pair<std::string, const ArgumentSpec*>> buffer_specs(const std::vector<ArgumentSpec>& arguments) {
  std::vector<std::pair<std::string, const ArgumentSpec*>> all;
  for (const ArgumentSpec& argument : arguments) {
    if (!argument.extent.empty()) all.emplace_back(argument.name, &argument);
    for (const auto& [name, field] : buffer_specs(argument.fields)) all.emplace_back(argument.name + "." + name, field);
  }
  return all;
}

std::vector<const StepSpec*> with_nested(const std::vector<StepSpec>& steps) {
  std::vector<const StepSpec*> all;
  for (const StepSpec& step : steps) {
    all.push_back(&step);
    for (const StepSpec* inner : with_nested(step.steps)) all.push_back(inner);
  }
  return all;
}

bool Recipe::runs_on(const std::string& backend) const { return program || code.sources.contains(backend); }

std::vector<std::string> Recipe::backends() const {
  std::vector<std::string> names = backend_names();
  std::erase_if(names, [&](const std::string& backend) { return !runs_on(backend); });
  return names;
}

std::size_t grid_dimensions(const std::vector<StepSpec>& steps) {
  std::size_t dimensions = 0;
  for (const StepSpec* step : with_nested(steps)) dimensions = std::max(dimensions, step->launch.grid.size());
  return dimensions;
}

}  // namespace warpsweep
