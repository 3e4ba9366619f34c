#pragma once

#include <cstdint>
#include <optional>
#include <spirv_cross/spirv.hpp>
#include <string>
#include <vector>

namespace warpsweep::spirv {

using Words = std::vector<std::uint32_t>;
using Id = std::uint32_t;

constexpr std::size_t header_words = 5;

struct Instruction {
  spv::Op op = spv::OpNop;
  Words operands;

  std::string text_at(std::size_t operand) const;  // Empty past the end.
};

Words with_text(Words operands, const std::string& text);

// A module as a list that can be edited. Any member but the constructor needs a valid module.
class Module {
 public:
  explicit Module(const Words& words);  // Throws InputError where they are no header with whole instructions.
  Words words() const;

  std::uint32_t version() const { return header_[1]; }
  Id new_id() { return header_[3]++; }

  // A type, a constant or a variable. Null for any other id.
  Instruction* definition(Id id);
  const Instruction* definition(Id id) const;
  const Instruction& type_pointed_to(const Instruction& variable) const;
  std::vector<Instruction> all(spv::Op op) const;

  std::optional<std::uint32_t> decoration(Id id, spv::Decoration kind) const;
  std::string name_of(Id id) const;

  // False only where no function uses it.
  bool may_use(Id id) const;

  void decorate(Id id, spv::Decoration kind, std::uint32_t value);
  void set_name(Id id, const std::string& name);
  void add_debug_name(Instruction name);
  void define_before(Id user, Instruction definition);

  std::vector<Instruction> instructions;

 private:
  Words header_;
};

}  // namespace warpsweep::spirv
