#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// NVIDIA's machine code, from sm_70 on.
namespace warpsweep::sass {

constexpr std::size_t instruction_bytes = 16;

// "/*0030*/ @!P0 IMAD.WIDE R2, R0, 0x4, R2 ;"
struct Instruction {
  std::uint64_t address = 0;
  std::string guard;   // "@!P0"
  std::string opcode;  // "IMAD.WIDE"
  std::string name;    // "IMAD"
  std::vector<std::string> operands;

  bool has(const std::string& modifier) const { return (opcode + ".").find("." + modifier + ".") != std::string::npos; }
  bool is(std::string_view names) const;  // One of these, which have blanks between them.
  std::string label() const;              // Where nvdisasm says that it leads; empty for most.
};

// A line of nvdisasm or cuobjdump. None where it holds no instruction.
std::optional<Instruction> read_instruction(const std::string& line);

// Those that an operand names, such as UR4 and R2 in "desc[UR4][R2.64+0x10]".
std::vector<std::string> registers_in(std::string_view operand);

// 4 for "UR4".
unsigned number_of(const std::string& register_name);

}  // namespace warpsweep::sass
