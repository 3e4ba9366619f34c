#pragma once

#include "study/model/recipe.h"

namespace warpsweep {

constexpr const char* rival_axis = "rival";

// A checked config.
struct Study {
  std::string name;
  std::string description;
  std::string file_name;
  std::string config_json;
  std::string device;                  // As --device takes it, which wins over it.
  std::set<std::string> config_files;  // All that were read with it, the lists of studies too.
  std::vector<Recipe> recipes;         // At least one. Several are rivals, and compete in one verdict.

  // Its problem, its cache state and its way to verify hold for all.
  const Recipe& first() const { return recipes.front(); }
  bool has_rivals() const { return recipes.size() > 1; }
  bool runs_a_program() const { return first().program.has_value(); }
  bool runs_on(const std::string& backend) const;
  std::vector<std::string> backends() const;  // In order of preference.
};

}  // namespace warpsweep
