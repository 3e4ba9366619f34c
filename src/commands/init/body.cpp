#include "commands/init/body.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "plan/element_type.h"

namespace warpsweep::init {
namespace {

// The mark for the index that starts at `i`, and its length in tokens.
std::optional<std::pair<std::string, std::size_t>> index_at(Code code, std::size_t i) {
  static const std::map<std::string, std::string_view> spellings{
      {"@global", "get_global_id ws_global_id gl_GlobalInvocationID"},
      {"@group", "get_group_id ws_group_id blockIdx gl_WorkGroupID"},
      {"@local", "get_local_id ws_local_id threadIdx gl_LocalInvocationID"},
      {"@size", "get_local_size ws_local_size blockDim gl_WorkGroupSize"},
      {"@grid", "get_global_size ws_global_size get_num_groups ws_group_count gridDim gl_NumWorkGroups"}};
  const std::string& axis = at(code, i + 2);
  if (!is_any(axis, "0 1 2 x y z")) return std::nullopt;
  for (const auto& [mark, names] : spellings) {
    if (!is_any(code[i], names)) continue;
    return std::pair{fmt::format("{}{}", mark, axis[0] - (axis[0] >= 'x' ? 'x' : '0')), at(code, i + 1) == "." ? 3 : 4};
  }
  return std::nullopt;
}

bool is_type(Code code, const Outline& outline) {
  if (code.empty()) return false;
  const std::string& last = code.back();
  const bool is_plain =
      code.size() <= 4 && std::ranges::all_of(code, is_identifier) && last.size() > 2 && find_element_type(last);
  return last == "*" || is_plain || (code.size() == 1 && outline.aliases.contains(last));
}

void simplify(Code code, const Outline& outline, Body& body) {
  constexpr std::size_t longest_cast = 12;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const Code ahead = between(code, i, i + longest_cast);
    const bool is_named_cast = code[i].ends_with("_cast") && at(code, i + 1) == "<";
    const bool is_cast = code[i] == "(" && at(code, i - 1) != "sizeof" && closing(ahead, 0) < ahead.size() &&
                         is_type(inside(ahead, 0), outline);
    if (is_named_cast || is_cast) {
      const Code type = inside(ahead, is_named_cast ? 1 : 0);
      body.casts_to_bytes |= has(type, "*") && (has(type, "char") || has(type, "uchar") || has(type, "uint8_t"));
      i += closing(ahead, is_named_cast ? 1 : 0);
    } else if (const auto index = index_at(code, i)) {
      body.code.push_back(index->first);
      i += index->second - 1;
    } else if (code[i] == "." && !body.code.empty() && is_identifier_char(body.code.back().back())) {
      body.code.back() += "." + at(code, ++i);
    } else {
      body.code.push_back(outline.constants.contains(code[i]) ? fmt::to_string(outline.constants.at(code[i]))
                                                              : code[i]);
    }
  }
}

// Puts the index itself in place of a short name for it, as in "int tx = threadIdx.x".
void inline_indexes(Tokens& code) {
  std::map<std::string, std::string> indexes;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const std::string& value = at(code, i + 2);
    const bool is_stepped = at(code, i - 2) == "(";  // A loop's variable.
    if (at(code, i + 1) == "=" && value.starts_with('@') && is_any(at(code, i + 3), "; ,") && !is_stepped) {
      indexes[code[i]] = value;
    } else if (at(code, i + 1) == "=") {
      indexes.erase(code[i]);
    } else if (indexes.contains(code[i])) {
      code[i] = indexes[code[i]];
    }
  }
}

void find_assignments_and_bounds(Body& body) {
  const Code code = body.code;
  const auto up_to = [&](std::size_t start, std::string_view stops) {
    const Code near = between(code, start, start + 100);
    const Code part = near.first(next_stop(near, 0, stops));
    return Tokens(part.begin(), part.end());
  };
  for (std::size_t i = 0; i < code.size(); ++i) {
    const std::string& next = at(code, i + 1);
    if (next == "=") body.assigned.emplace(code[i], up_to(i + 2, "; ,"));
    if (!is_any(next, "< >=") || !is_any(at(code, i - 1), "( ; && ||")) continue;
    Tokens bound = up_to(i + 2, "; , && || ?");
    if (constant_value(bound).value_or(2) > 1) body.bounds.emplace(code[i], std::move(bound));
  }
}

// Whether some `if` that leaves or encloses the work keeps clear of the first or last elements.
bool spares_border(Code code) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != "if") continue;
    for (const Code test : split_at(inside(between(code, i, i + 100), 1), "&& ||")) {
      const bool is_cut = (has(test, "-") || has(test, "/")) && is_any(at(test, 1), "< >= ==");
      if (is_cut || (at(test, 1) == "*" && is_any(at(test, 3), "< >="))) return true;
    }
  }
  return false;
}

}  // namespace

std::size_t Body::dimensions() const {
  std::size_t count = 1;
  for (const std::string& token : code) {
    if (token.size() > 2 && token.starts_with('@') && is_any(token.substr(token.size() - 1), "1 2"))
      count = std::max<std::size_t>(count, token.back() - '0' + 1);
  }
  return count;
}

Code Body::bound_of(const std::string& name) const {
  const auto bound = bounds.find(name);
  if (bound == bounds.end()) return {};
  const auto value = bound->second.size() == 1 ? assigned.find(bound->second[0]) : assigned.end();
  return value == assigned.end() ? bound->second : value->second;
}

Tokens reachable_code(const Function& kernel, const Outline& outline) {
  constexpr std::size_t most_tokens = 20'000;  // A function may call itself.
  Tokens code(kernel.body.begin(), kernel.body.end());
  for (std::size_t i = 0; i < code.size() && code.size() < most_tokens; ++i) {
    const std::size_t open = at(code, i + 1) == "<" ? closing(between(code, 0, i + 40), i + 1) + 1 : i + 1;
    if (at(code, open) != "(") continue;
    const std::vector<Code> arguments = split_at(inside(code, open), ",");
    const auto callee = std::ranges::find_if(outline.functions, [&](const Function& each) {
      return !each.is_kernel && split(each.name, ':').back() == code[i] &&
             split_declarations(each.parameters).size() >= arguments.size();
    });
    if (callee == outline.functions.end()) continue;
    Tokens inlined;
    Tokens body(callee->body.begin(), callee->body.end());
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      const Code parameter = split_declarations(callee->parameters)[k];
      const std::string name = at(parameter, next_stop(parameter, 0, "= [") - 1);
      const std::string own = fmt::format("{}_{}", name, i);
      // What a reference stands for counts as read and written.
      const bool is_reference = has(parameter, "&") && !has(parameter, "const");
      if (is_reference)
        std::ranges::copy(c_tokens(fmt::format("; {} += 0", fmt::join(arguments[k], " "))),
                          std::back_inserter(inlined));
      inlined.insert(inlined.end(), {";", own, "="});
      inlined.insert(inlined.end(), arguments[k].begin(), arguments[k].end());
      std::ranges::replace(body, name, own);
    }
    code.erase(code.begin() + static_cast<std::ptrdiff_t>(open) + 1,
               code.begin() + static_cast<std::ptrdiff_t>(std::min(closing(code, open), code.size())));
    code.insert(code.end(), inlined.begin(), inlined.end());
    code.emplace_back(";");
    code.insert(code.end(), body.begin(), body.end());
  }
  return code;
}

Body read_body(Code reachable, const Outline& outline) {
  Body body;
  simplify(reachable, outline, body);
  inline_indexes(body.code);
  find_assignments_and_bounds(body);
  body.spares_border = spares_border(body.code);
  return body;
}

}  // namespace warpsweep::init
