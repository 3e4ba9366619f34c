#pragma once

#include <string>
#include <vector>

namespace warpsweep::capture {

// The name by which its author would know a kernel, fit for a file's name. Where a library's kernel only runs a
// functor or a lambda, it is that one's.
std::string short_name(const std::string& full_name);

// Without the tags and escapes that Numba adds.
std::string readable_name(std::string demangled);

// Cut at each separator that is outside all brackets.
std::vector<std::string> outer_parts(const std::string& text, char separator);

}  // namespace warpsweep::capture
