#pragma once

#include <string_view>

#include "base/value.h"

namespace warpsweep {

// The functions that expressions may call. Both throw InputError.
std::size_t find_function(std::string_view name, std::size_t argument_count);
Value call_function(std::size_t function, const Value::List& arguments);

std::string_view function_name(std::size_t function);

}  // namespace warpsweep
