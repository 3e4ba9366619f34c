#pragma once

#include <map>

#include "study/expression/scope.h"
#include "study/model/recipe.h"

namespace warpsweep {

// Turns a variant's arguments into a plan's buffers, once, and into launch arguments, for each launch.
class ArgumentResolver {
 public:
  ArgumentResolver(const Recipe& recipe, Scope& scope, Plan& plan);

  // Scalars are evaluated now, so they may follow a loop's variable.
  std::vector<Argument> arguments(const std::optional<std::vector<std::string>>& names);
  std::size_t buffer_named(const std::string& name) const;

 private:
  void declare(const ArgumentSpec& spec, const std::string& prefix);
  Argument resolve(const ArgumentSpec& spec);
  Argument scalar(const ArgumentSpec& spec);
  Argument part(const ArgumentSpec& spec, const PartSpec& part);
  std::int64_t append_fields(const ArgumentSpec& spec, Argument& structure);

  const Recipe& recipe_;
  Scope& scope_;
  Plan& plan_;
  std::set<const ArgumentSpec*> passed_;
  std::map<const ArgumentSpec*, Argument> memory_arguments_;
};

}  // namespace warpsweep
