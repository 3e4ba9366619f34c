#pragma once

#include <array>
#include <optional>
#include <string>

#include "plan/buffer.h"

namespace warpsweep {

// Another common word for a memory type.
struct MemoryAlias {
  const char* word;
  Space space;
};

constexpr std::array<MemoryAlias, 2> memory_aliases{{{"local", Space::shared}, {"image", Space::texture}}};

std::optional<Space> find_memory_alias(std::string_view word);
Space parse_space(std::string_view text);  // Takes the aliases too. Throws InputError.
std::string memory_macro(Space space);

}  // namespace warpsweep
