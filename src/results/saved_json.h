#pragma once

#include <functional>
#include <iosfwd>
#include <nlohmann/json_fwd.hpp>

// Parsing in linear time. Nesting far deeper than ours is refused, since it would overflow the stack later.
// Both throw nlohmann's exceptions or InputError.
namespace warpsweep {

nlohmann::ordered_json parse_saved_json(std::string_view text);

// Each item of the top level's list "rows" goes to `take_row`, and is left out of the document.
using RowTaker = std::function<void(const nlohmann::ordered_json&)>;
nlohmann::ordered_json parse_saved_json(std::istream& text, const RowTaker& take_row);

}  // namespace warpsweep
