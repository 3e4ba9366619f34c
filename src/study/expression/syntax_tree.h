#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace warpsweep {

enum class Operator {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  in,
  not_in,
  negate,
  plus,
  invert,
};

struct SyntaxNode {
  enum class Kind {
    constant,
    name,
    local,
    unary,
    binary,
    comparison,
    logical_and,
    logical_or,
    logical_not,
    conditional,
    call,
    index,
    list,
    comprehension,
    interpolation,
  };
  Kind kind = Kind::constant;
  Value constant;                   // Or the text of a name or of a comprehension's variable.
  std::size_t slot = 0;             // Numbers the name, the variable or the function.
  std::vector<Operator> operators;  // Several only in a chain of comparisons.
  std::vector<SyntaxNode> children;
  std::size_t depth = 1;
};

struct SyntaxTree {
  SyntaxNode root;
  std::vector<std::string> names;  // What it reads from outside.
  std::size_t locals = 0;
};

// Python's expression grammar. Throws InputError.
SyntaxTree parse_syntax(std::string_view text);

}  // namespace warpsweep
