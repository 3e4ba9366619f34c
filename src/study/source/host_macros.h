#pragma once

#include <map>
#include <string>
#include <vector>

namespace warpsweep {

// What a kernel's host would define, each name with its text.
using HostMacros = std::map<std::string, std::string>;

// Of the words after -D. As for a compiler, a name alone means 1, and the last value counts. Throws InputError.
HostMacros read_host_macros(const std::vector<std::string>& words);

// As lines to put before a source, each behind an #ifndef.
std::string guarded_definitions(const HostMacros& macros);

// The JSON of a parameter whose macro has exactly that text. A config would work out "1/2" by itself, and not as C
// does.
std::string as_parameter(const std::string& text);

}  // namespace warpsweep
