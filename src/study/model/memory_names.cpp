#include "study/model/memory_names.h"

#include "base/enum_names.h"

namespace warpsweep {

std::optional<Space> find_memory_alias(std::string_view word) {
  for (const MemoryAlias& alias : memory_aliases) {
    if (lowercase(trimmed(word)) == alias.word) return alias.space;
  }
  return std::nullopt;
}

Space parse_space(std::string_view text) {
  const auto aliased = find_memory_alias(text);
  return aliased ? *aliased : parse_enum<Space>("memory type", text);
}

std::string memory_macro(Space space) { return "MEMORY_" + uppercase(name_of(space)); }

}  // namespace warpsweep
