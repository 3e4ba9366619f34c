#include "study/source/host_macros.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep {

HostMacros read_host_macros(const std::vector<std::string>& words) {
  HostMacros macros;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const std::string name = trimmed(word.substr(0, equals));
    const std::string text = equals == std::string::npos ? "1" : trimmed(word.substr(equals + 1));
    const auto is_odd = [](char c) { return c < ' ' || c == '\'' || c == '\\'; };
    if (!is_identifier(name) || std::ranges::any_of(text, is_odd) || without_comments(text) != text) {
      throw LocatedError(
          "-D", fmt::format("'{}' is no plain NAME=VALUE; put such a macro in a --prelude FILE", printable(word)));
    }
    macros[name] = text;
  }
  return macros;
}

std::string guarded_definitions(const HostMacros& macros) {
  std::string lines;
  for (const auto& [name, text] : macros) lines += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, text);
  return lines;
}

std::string as_parameter(const std::string& text) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  constexpr std::size_t most_digits = 18;
  if (json.is_number() && json.dump() == text && text.size() <= most_digits && text.find('e') == std::string::npos)
    return text;
  return nlohmann::json(is_identifier(text) ? text : "'" + text + "'").dump();
}

}  // namespace warpsweep
