#pragma once

#include "plan/element_type.h"
#include "study/t1/translation.h"

namespace warpsweep {

ElementType t1_element_type(const JsonNode& argument);

// A buffer's count of elements, as an expression of ours.
std::string t1_count(const JsonNode& argument, const T1Translation& translation);

// A file with the data that `source` describes for `argument`. A generator's or a constant's is written to the cache.
std::string t1_data_file(const JsonNode& source, const JsonNode& argument, const T1Translation& translation);

}  // namespace warpsweep
