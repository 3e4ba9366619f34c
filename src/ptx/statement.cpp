#include "ptx/statement.h"

#include <fmt/format.h>

namespace warpsweep::ptx {

Tokens Statement::operand(std::size_t index) const { return index < operands.size() ? operands[index] : Tokens(); }

bool Statement::has(std::string_view modifier) const {
  return (std::string(opcode) + ".").find(fmt::format(".{}.", modifier)) != std::string::npos;
}

Statement read_statement(Tokens tokens) {
  Statement statement;
  Cursor cursor(tokens);
  if (cursor.skip("@")) {
    statement.is_guard_negated = cursor.skip("!");
    statement.guard = cursor.take();
  }
  statement.opcode = cursor.take();
  statement.name = statement.opcode.substr(0, statement.opcode.find('.'));
  for (std::string_view rest = statement.opcode.substr(statement.name.size()); !rest.empty();) {
    const std::string_view dotted = rest.substr(0, rest.find('.', 1));
    rest.remove_prefix(dotted.size());
    if (const auto type = type_named(dotted.substr(1))) {
      if (statement.first_type.bits == 0) statement.first_type = *type;
      statement.last_type = *type;
    } else if (const auto space = space_named(dotted.substr(1))) {
      statement.space = *space;
    } else if (const auto length = vector_length_named(dotted.substr(1))) {
      statement.vector_length = *length;
    }
  }
  statement.operands = comma_separated(cursor.rest());
  return statement;
}

std::optional<Term> read_term(Tokens tokens) {
  Cursor cursor(tokens);
  Term term;
  if (is_name(cursor.peek())) {
    term.name = cursor.take();
    if (cursor.done()) return term;
    if (!cursor.skip("+") && cursor.peek() != "-") return std::nullopt;
  }
  const bool has_minus = cursor.skip("-");
  const std::optional<std::uint64_t> number = literal_bits(cursor.take());
  if (!number || !cursor.done()) return std::nullopt;
  term.number = has_minus ? -*number : *number;
  return term;
}

}  // namespace warpsweep::ptx
