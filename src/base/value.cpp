#include "base/value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpsweep {

bool Value::truthy() const {
  if (is_integer()) return integer_ != 0;
  if (is_number()) return real_ != 0;
  return is_text() ? !text().empty() : !list().empty();
}

std::string Value::display() const {
  if (kind_ == Kind::boolean) return fmt::to_string(integer_ != 0);
  if (kind_ == Kind::integer) return fmt::to_string(integer_);
  if (kind_ == Kind::text) return text();
  if (kind_ == Kind::real) {
    const std::string digits = fmt::format("{}", real_);
    return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
  }
  constexpr std::size_t most_shown = 16;
  std::vector<std::string> items;
  for (const Value& item : list()) {
    items.push_back(items.size() == most_shown ? "..." : item.display());
    if (items.size() > most_shown) break;
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

bool Value::operator==(const Value& other) const {
  if (is_integer() && other.is_integer()) return integer_ == other.integer_;
  if (is_number() && other.is_number()) return real() == other.real();
  if (kind_ != other.kind_) return false;
  return is_text() ? text() == other.text() : list() == other.list();
}

std::string describe(const NamedValues& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value.display());
  return text;
}

}  // namespace warpsweep
