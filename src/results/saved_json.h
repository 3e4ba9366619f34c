#pragma once

#include <functional>
#include <iosfwd>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace warpsweep {

// In linear time. Nesting far deeper than ours is refused, since it would overflow the stack later.
// Throws nlohmann's exceptions or InputError.
nlohmann::ordered_json parse_saved_json(std::string_view text);

// Hands on the text of each object in the top level's list "rows", and returns the rest with a 0 in place of each.
// It checks nothing: whatever is wrong shows when the pieces are parsed.
std::string cut_out_rows(std::istream& text, const std::function<void(std::string)>& take_row);

}  // namespace warpsweep
