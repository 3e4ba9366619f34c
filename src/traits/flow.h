#pragma once

#include <bitset>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "traits/traits.h"

namespace warpsweep::flow {

using Name = std::size_t;  // Of a register, a variable or a number.

enum class Index : std::uint8_t { thread, group, group_size, group_count };

// An access has its address as its first operand. `compare` is one of order, and `other` is any other operation.
enum class Op : std::uint8_t { copy, add, subtract, multiply, shift_left, compare, other, load, store, atomic };

// What a step's result is, or what an access moves. A test's is `nothing`.
enum class Bits : std::uint8_t { bf16, f16, f32, f64, integer, nothing, as_operands };

struct Step {
  Op op;
  Name result;
  std::vector<Name> operands;
  Bits bits = Bits::as_operands;

  bool is_access() const { return op >= Op::load; }
};

// A loop with the conditions that can end it, or steps with those that can keep a thread out.
struct Stretch {
  std::size_t first_step = 0;
  std::size_t end_step = 0;
  std::vector<Name> conditions;
};

struct Jump {
  std::size_t from_step = 0;
  std::size_t to_step = 0;
  Name condition = 0;
};

// Which value of a kernel goes into which, whatever its language. The first names are those of the indexes.
class Flow {
 public:
  static constexpr Name index(Index kind, std::size_t axis) { return 3 * static_cast<Name>(kind) + axis; }
  static constexpr Name shared_memory = 12;  // An address that is made from one of these two lies there.
  static constexpr Name private_memory = 13;
  static constexpr Name nothing = 14;

  Name named(const std::string& text);
  Name number(std::uint64_t value);
  Name argument(ArgumentPlace place);
  Name fresh() { return names++; }
  void assign(Name result, Op op, std::vector<Name> operands) { steps.push_back({op, result, std::move(operands)}); }
  Name compute(Op op, std::vector<Name> operands);
  void mark_last(Bits bits) { steps.back().bits = bits; }
  void follow_jumps(const std::vector<Jump>& jumps);

  std::size_t names = nothing + 1;
  std::vector<Step> steps;
  std::vector<Stretch> loops;
  std::vector<Stretch> guarded;
  std::map<Name, std::uint64_t> numbers;
  std::map<ArgumentPlace, Name> arguments;
  bool hides_accesses = false;  // Some of them are not among the steps.
  KernelTraits traits;          // Those that single instructions show.

 private:
  std::unordered_map<std::string, Name> by_text_;
};

KernelTraits traits_of(const Flow& flow);

// For each name, the axes along which its value changes when threads keep their place in the grid, and groups change
// their size. Only sums and products pass that on.
std::vector<std::bitset<3>> variations_in(const Flow& flow);

bool is_linear(const Step& step, const Flow& flow);

}  // namespace warpsweep::flow
