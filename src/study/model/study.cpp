#include "study/model/study.h"

#include <algorithm>

namespace warpsweep {

bool Study::runs_on(const std::string& backend) const {
  return std::ranges::all_of(recipes, [&](const Recipe& recipe) { return recipe.runs_on(backend); });
}

std::vector<std::string> Study::backends() const {
  std::vector<std::string> names = first().backends();
  std::erase_if(names, [&](const std::string& backend) { return !runs_on(backend); });
  return names;
}

}  // namespace warpsweep
