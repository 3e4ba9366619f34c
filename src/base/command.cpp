#include "base/command.h"

#include <fmt/format.h>

#include <cstdlib>

namespace warpsweep {

void Command::prepend_to(const std::string& variable, const std::string& entry) {
  const char* const inherited = std::getenv(variable.c_str());
  std::string& list = environment.try_emplace(variable, inherited ? inherited : "").first->second;
  list = list.empty() ? entry : fmt::format("{}:{}", entry, list);
}

}  // namespace warpsweep
