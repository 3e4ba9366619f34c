#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace warpsweep {

// A bug in warpsweep, never in its input. It is thrown in every build, since going on could give a wrong result.
struct BrokenInvariant : std::logic_error {
  explicit BrokenInvariant(const std::string& rule) : std::logic_error("it should always hold that " + rule) {}
};

inline void require_that(bool holds, const char* rule) {
  if (!holds) throw BrokenInvariant(rule);
}

// The value of an optional that has one by that rule.
template <class Item>
const Item& present(const std::optional<Item>& item, const char* rule) {
  if (!item) throw BrokenInvariant(rule);
  return *item;
}

}  // namespace warpsweep
