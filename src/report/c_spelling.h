#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/value.h"

namespace warpsweep {

std::string c_text(const std::string& text);
std::string c_number(const Value& number);

// With _ for each character that a name cannot hold.
std::string c_characters(std::string name);

// An identifier for each name, valid in C and C++, and apart from the others and from `taken`. A name that is fine
// stays as it is. None starts like the names that warpsweep's headers define.
std::vector<std::string> c_identifiers(const std::vector<std::string>& names, std::set<std::string> taken);

}  // namespace warpsweep
