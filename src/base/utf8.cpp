#include "base/utf8.h"

#include <nlohmann/json.hpp>

namespace warpsweep {

std::string valid_utf8(const std::string& bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

}  // namespace warpsweep
