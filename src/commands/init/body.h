#pragma once

#include "c_code/outline.h"

namespace warpsweep::init {

using namespace c_code;

// A kernel's code, with that of the functions it calls, in a form that is easy to search. "src.cols" is one token,
// casts are gone, and both languages' indexes are @global, @group, @local, @size or @grid with the axis: "@group0".
struct Body {
  Tokens code;
  std::map<std::string, Tokens> assigned;  // The first value of each variable.
  std::map<std::string, Tokens> bounds;    // What each variable is first tested to stay below.
  bool casts_to_bytes = false;
  bool spares_border = false;

  std::size_t dimensions() const;
  Code bound_of(const std::string& name) const;  // A bound that is one variable gives way to that one's value.
};

// The kernel's own tokens, then those of each function that it calls, with the arguments assigned to its parameters.
Tokens reachable_code(const Function& kernel, const Outline& outline);
Body read_body(Code reachable, const Outline& outline);

}  // namespace warpsweep::init
