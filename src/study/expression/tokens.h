#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace warpsweep {

struct Token {
  enum class Kind { literal, word, symbol, end };
  Kind kind = Kind::end;
  std::string text;
  Value value;
};

// The tokens of an expression, and an end mark. A word may hold dots: "device.units". Throws InputError.
std::vector<Token> tokenize(std::string_view text);

}  // namespace warpsweep
