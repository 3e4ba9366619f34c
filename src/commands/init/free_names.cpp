#include "commands/init/free_names.h"

#include <algorithm>

#include "base/text.h"
#include "plan/element_type.h"

namespace warpsweep::init {
namespace {

bool is_built_in(const std::string& name, const Outline& outline) {
  const auto starts = [&](const std::string& prefix) { return name.starts_with(prefix); };
  return is_any(name,
                "return break continue case delete new default else do true false nullptr NULL this void const "
                "volatile auto warpSize "
                "threadIdx blockIdx blockDim gridDim INFINITY NAN MAXFLOAT HUGE_VAL HUGE_VALF WG_X WG_Y WG_Z global "
                "local constant private restrict") ||
         std::ranges::any_of(split("_ FLT_ DBL_ HALF_ M_ INT_ UINT_ LONG_ ULONG_ LLONG_ ULLONG_ CHAR_ "
                                   "UCHAR_ SHRT_ USHRT_ INT32_ UINT32_ INT64_ UINT64_ SIZE_MAX memory_ WS_ MEMORY_",
                                   ' '),
                             starts) ||
         std::ranges::any_of(outline.language.built_in_prefixes, starts) ||
         (name == lowercase(name) && find_element_type(name));
}

// Whether this use shows that the name is no macro for a number: it is declared, assigned, called or a type.
bool is_declared_at(Code code, std::size_t i, const Outline& outline) {
  const std::string& before = at(code, i - 1);
  const std::string& after = at(code, i + 1);
  if (is_any(after, "= [ ( { :: . ->") || is_identifier(after) || is_any(before, ". -> ::")) return true;
  if (after == "*" && is_any(at(code, i + 2), ") > const __restrict__ restrict")) return true;
  if (after == "<" &&
      (code[i].ends_with("_cast") || is_any(at(code, closing(between(code, 0, i + 12), i + 1) + 1), "( ::")))
    return true;
  if (after == ":" && is_any(before, "; { }")) return true;
  if (before == "=" && at(code, i - 3) == "namespace") return true;
  if (is_identifier(before)) return !is_any(before, "return else case");
  if (before == "&" && is_any(at(code, i - 2), "( ,")) return true;
  const std::string& type = at(code, i - 2);
  if (is_any(before, "> >>") && is_any(after, "; , )") && is_any(at(code, i - 3), "< , const")) {
    return is_built_in(type, outline) || outline.records.contains(at(code, i - 4));
  }
  return is_any(before, "* &") && ((is_built_in(type, outline) && !type.starts_with("WG_") && type != "warpSize") ||
                                   outline.aliases.contains(type) || outline.records.contains(type));
}

}  // namespace

Tokens free_names(Code code, Code file, const Outline& outline) {
  std::set<std::string> known = outline.enumerators;
  for (std::size_t i = 0; i < file.size(); ++i) {
    if (is_identifier(file[i]) && !known.contains(file[i]) && is_declared_at(file, i, outline)) known.insert(file[i]);
  }
  for (const Code statement : outline.constant_symbols) {
    for (const Code declarator : split_at(statement, ",")) known.insert(at(declarator, position(declarator, "[") - 1));
  }
  // A file that launches kernels compiles as it is, but perhaps for a -D option. Its other names are its libraries'.
  const bool has_launches =
      std::ranges::adjacent_find(
          file, [](const std::string& a, const std::string& b) { return a == "<<" && b == "<"; }) != file.end() ||
      has(file, "main");
  Tokens names;
  for (const std::string& token : code) {
    if (!is_identifier(token) || !known.insert(token).second || is_built_in(token, outline)) continue;
    if (has_launches && token != uppercase(token)) continue;
    if (!outline.aliases.contains(token) && !outline.records.contains(token)) names.push_back(token);
  }
  return names;
}

}  // namespace warpsweep::init
