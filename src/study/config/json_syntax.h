#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace warpsweep {

// Parses JSON as people write it. Throws a LocatedError that names the line and the cause.
nlohmann::ordered_json parse_config_json(std::string_view text, const std::string& file_name);

}  // namespace warpsweep
