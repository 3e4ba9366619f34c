#include "sass/instruction.h"

#include <algorithm>

#include "base/text.h"

namespace warpsweep::sass {

bool Instruction::is(std::string_view names) const { return is_any(name, names); }

std::string Instruction::label() const {
  const std::size_t start = operands.empty() ? std::string::npos : operands.back().find("`(");
  return start == std::string::npos ? "" : operands.back().substr(start + 2, operands.back().rfind(')') - start - 2);
}

std::optional<Instruction> read_instruction(const std::string& line) {
  const std::size_t start = line.find("*/");
  const std::size_t end = line.find(';');
  if (!trimmed(line).starts_with("/*") || end == std::string::npos || start > end) return std::nullopt;
  Instruction read{std::strtoull(&line[line.find("/*") + 2], nullptr, 16)};
  std::string rest = trimmed(line.substr(start + 2, end - start - 2));
  const auto take_word = [&] {
    std::string word = rest.substr(0, rest.find(' '));
    rest = trimmed(rest.substr(word.size()));
    return word;
  };
  if (rest.starts_with('@')) read.guard = take_word();
  read.opcode = take_word();
  read.name = read.opcode.substr(0, read.opcode.find('.'));
  for (const std::string& operand : split(rest, ',')) read.operands.push_back(trimmed(operand));
  return read;
}

std::vector<std::string> registers_in(std::string_view operand) {
  std::vector<std::string> found;
  while (!operand.empty()) {
    const std::string_view word(operand.begin(), std::ranges::find_if_not(operand, is_identifier_char));
    const std::size_t digits = word.find_first_of("0123456789");
    const std::string_view file = word.substr(0, digits);
    if (digits != std::string_view::npos && is_any(file, "R UR P UP")) found.emplace_back(word);
    operand.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return found;
}

unsigned number_of(const std::string& register_name) {
  return std::strtoul(&register_name[register_name.find_first_of("0123456789")], nullptr, 10);
}

}  // namespace warpsweep::sass
