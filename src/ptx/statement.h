#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/tokens.h"
#include "ptx/types.h"

namespace warpsweep::ptx {

// One instruction as written, such as "@!%p1 ld.global.nc.v2.f32 {%f1, %f2}, [%rd1+8]".
struct Statement {
  std::string_view guard;  // "%p1"
  bool is_guard_negated = false;
  std::string_view opcode;  // "ld.global.nc.v2.f32"
  std::string_view name;    // "ld"
  Space space = Space::generic;
  unsigned vector_length = 1;
  Type first_type;  // They differ in conversions, where the first is the result's.
  Type last_type;
  std::vector<Tokens> operands;

  Tokens operand(std::size_t index) const;  // Empty where it is missing.
  bool has(std::string_view modifier) const;
};

Statement read_statement(Tokens tokens);

inline bool is_barrier(const Statement& statement) {
  return (statement.name == "bar" || statement.name == "barrier") && !statement.has("warp");
}

// A name plus a number, either of which may be absent: "%rd1+-4", "table", "-1".
struct Term {
  std::string_view name;
  std::uint64_t number = 0;
};

std::optional<Term> read_term(Tokens tokens);

}  // namespace warpsweep::ptx
