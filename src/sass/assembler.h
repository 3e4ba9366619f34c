#pragma once

#include <cstdint>
#include <string>

#include "sass/instruction.h"

namespace warpsweep::sass {

struct Register {
  unsigned number = 0;
  Register next() const { return {number + 1}; }
};
constexpr Register zero{255};
constexpr Register stack_pointer{1};

struct Predicate {
  unsigned number = 0;
  bool is_negated = false;
  Predicate operator!() const { return {number, !is_negated}; }
};
constexpr Predicate always{7};

// An instruction's second operand: a register or a number.
struct Source {
  Source(Register in_register) : bits(in_register.number) {}       // NOLINT(*-explicit-*)
  Source(std::uint32_t number) : bits(number), is_number(true) {}  // NOLINT(*-explicit-*)
  std::uint32_t bits;
  bool is_number = false;
};

struct Location {
  Register base;  // A pair of registers, for global memory.
  std::int64_t offset = 0;
};

enum class Special : std::uint8_t {
  lane = 0x00,
  slot = 0x03,
  group_x = 0x25,
  group_y = 0x26,
  group_z = 0x27,
  lower_lanes = 0x39,
  unit = 0x43
};
enum class Test : std::uint8_t { less = 1, equal = 2, unequal = 5 };  // Of unsigned numbers.
enum class Logic : std::uint8_t { both = 0xc0, either = 0xfc, not_first = 0x0f };
enum class Update : std::uint8_t { add = 0, maximum = 2 };

// Writes the few instructions that probes need, for sm_75 to sm_121. The tests read each back through nvdisasm. Each
// waits until the one before it has ended, so that nothing has to be scheduled.
class Assembler {
 public:
  Assembler(std::string code, int capability) : code_(std::move(code)), capability_(capability) {}

  const std::string& code() const { return code_; }
  std::uint64_t here() const { return code_.size(); }

  Assembler& when(Predicate guard);  // For the next instruction alone.
  void await_everything();           // That the kernel's own instructions have begun.
  void await_own();
  void copy_of(std::uint64_t address);
  void forget_reuse(std::uint64_t address);  // Of operands, which the next instruction may no longer share.

  std::uint64_t jump(std::uint64_t target);  // Returns its own address.
  void aim(std::uint64_t jump_address, std::uint64_t target);
  void replace_with_jump(std::uint64_t address, std::uint64_t target);

  void move(Register to, Source from);
  void move_uniform(Register to, unsigned uniform_register);
  void read(Register to, Special special);
  void read_clock(Register to);
  void read_long_clock(Register pair);
  void save_predicates(Register to);
  void restore_predicates(Register from);

  void add(Register to, Register a, Source b);
  void multiply_add(Register to, Register a, Source b, Register c);
  void multiply_add_wide(Register to_pair, Register a, Source b, Register c_pair);
  void combine(Register to, Logic logic, Register a, Source b);
  void shift_right(Register to, Register low, Register high, Source bits);
  void count_bits(Register to, Register from);

  void test_and(Predicate to, Register a, Test test, Source b, Predicate other = always);
  void test_or(Predicate to, Register a, Test test, Source b, Predicate other);
  void vote(Register ballot, Predicate any, Predicate of);
  void from_lane_below(Register to, Register from);
  void is_shared(Predicate to, Register address_pair);
  void is_local(Predicate to, Register address_pair);

  void load_constant(Register to, unsigned offset, unsigned words);
  void load(Register to, Location from);
  void store(Location to, Register from, unsigned words);
  void load_local(Register to, Location from, unsigned words);
  void store_local(Location to, Register from, unsigned words);
  void fetch_add(Register to, Location at, Register amount);
  void update(Update update, Location at, Register pair);

 private:
  enum class Timing : std::uint8_t { fixed, writes_later, reads_later };
  struct Word;

  void emit(Word word, Timing timing = Timing::fixed);
  Word word_at(std::uint64_t address) const;
  void put(std::uint64_t address, const Word& word);
  // The numbers for the orders of memory changed with sm_80.
  unsigned weak_order() const { return capability_ >= 80 ? 0 : 7; }
  unsigned atomic_order() const { return capability_ >= 80 ? 7 : 10; }

  std::string code_;
  int capability_;
  Predicate guard_ = always;
};

}  // namespace warpsweep::sass
