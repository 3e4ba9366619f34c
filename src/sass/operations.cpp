#include "sass/operations.h"

#include <algorithm>

#include "base/text.h"
#include "sass/pipes.h"

namespace warpsweep::sass {
namespace {

using Role = counting::Operation::Role;

// "64x256x16", or "16816" for m16 n8 k16. 0 where it names no shape.
double multiplications_of(const Instruction& instruction) {
  for (const std::string& word : split(instruction.opcode, '.')) {
    if (word.size() < 3 || word.find_first_not_of("0123456789x") != std::string::npos) continue;
    const std::size_t m_digits = word.starts_with("16") ? 2 : 1;
    std::vector<std::string> sizes = split(word, 'x');
    if (sizes.size() == 1) sizes = {word.substr(0, m_digits), word.substr(m_digits, 1), word.substr(m_digits + 1)};
    double product = 1;
    for (const std::string& size : sizes) product *= std::strtod(size.c_str(), nullptr);
    return product;
  }
  return 0;
}

// Empty where no probe measures it.
std::string tensor_type_of(const Instruction& instruction) {
  if (instruction.is("IMMA IGMMA")) return "int8";
  if (instruction.name == "DMMA") return "f64";
  if (instruction.has("E2M1") || instruction.has("E2M3") || instruction.has("E3M2")) return "";
  if (instruction.is("QMMA QGMMA")) return "fp8";
  if (!instruction.is("HMMA HGMMA")) return "";
  if (instruction.has("TF32")) return "tf32";
  if (instruction.has("BF16")) return "bf16";
  return instruction.has("F32") ? "f16" : "f16_sums";
}

std::optional<counting::MatrixProduct> product_of(const Instruction& instruction) {
  const std::string type = tensor_type_of(instruction);
  if (type.empty()) return std::nullopt;
  return {{type, 2 * multiplications_of(instruction), instruction.has("SP"), instruction.name.ends_with("GMMA")}};
}

Role role_of(const Instruction& instruction) {
  if (instruction.name == "BAR" && !instruction.has("ARV")) return Role::barrier;
  if (instruction.name == "CALL" && instruction.has("ABS")) return Role::unseen_call;
  if (instruction.is("STG ST")) return Role::global_store;
  if (instruction.is("LDG LD ATOM ATOMG") && !instruction.has("CONSTANT")) return Role::coherent_load;
  if (instruction.is("TEX TLD TLD4 TXD")) return Role::texture_fetch;
  if (instruction.opcode.starts_with("F2F.F64.F32")) return Role::widens_a_float;
  if (instruction.opcode.starts_with("F2F.F32.F64")) return Role::narrows_a_double;
  if (instruction.is("UTMALDG UTMASTG UTMAREDG UTMAPF UBLKCP UBLKRED UBLKPF SULD SUST")) return Role::unseen_traffic;
  return instruction.name.ends_with("MMA") && !product_of(instruction) ? Role::unpriced_product : Role::plain;
}

// Typical of NVIDIA's cards since Volta.
double cycles_of(const Instruction& instruction) {
  using counting::Pipe;
  const Pipe pipe = pipe_of(instruction);
  if (role_of(instruction) == Role::texture_fetch) return 100;
  if (instruction.is("STG ST STS STL LDC ULDC LDCU")) return 0;
  if (pipe == Pipe::special || pipe == Pipe::shuffle || instruction.is("LDS LDSM LDL ATOMS BAR S2R") ||
      instruction.name.ends_with("MMA"))
    return 25;
  return pipe == Pipe::fp64 || instruction.name == "BRA" ? 8 : 4;
}

// The operands that it writes come first.
std::size_t results_of(const Instruction& instruction) {
  const std::vector<std::string>& operands = instruction.operands;
  if (operands.empty() || operands.front().ends_with(']') || instruction.is("BRA BRX BAR WARPSYNC R2P RET")) return 0;
  const auto is_predicate = [&](std::size_t i) { return i + 1 < operands.size() && operands[i].starts_with('P'); };
  const bool has_two = instruction.is("SHFL ATOM ATOMG LOP3") ? is_predicate(0) : is_predicate(1);
  return has_two ? 2 : 1;
}

}  // namespace

counting::Operation operation_of(const Instruction& instruction, int capability) {
  counting::Operation operation{
      .role = role_of(instruction),
      .load = load_of(instruction, capability),
      .product = product_of(instruction),
      .works_on_doubles = pipe_of(instruction) == counting::Pipe::fp64 || instruction.has("F64"),
      .cycles = cycles_of(instruction),
      .reads = registers_in(instruction.guard)};
  const std::size_t results = results_of(instruction);
  const unsigned words = words_of(instruction);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    for (const std::string& name : registers_in(instruction.operands[i])) {
      (i < results ? operation.writes : operation.reads).push_back(name);
      const std::string file = name.substr(0, name.find_first_of("0123456789"));
      for (unsigned word = 1; i < results && file.ends_with('R') && word < words; ++word)
        operation.writes.push_back(file + std::to_string(number_of(name) + word));
    }
  }
  return operation;
}

}  // namespace warpsweep::sass
