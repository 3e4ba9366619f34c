#include "sass/assembler.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "sass/listing.h"

namespace warpsweep::sass {
namespace {

struct Field {
  unsigned start;
  unsigned bits;
};

constexpr Field opcode_field{0, 12};
constexpr Field guard_field{12, 4};
constexpr Field result_field{16, 8};
constexpr Field first_field{24, 8};
constexpr Field second_field{32, 32};
constexpr Field offset_field{40, 24};
constexpr Field third_field{64, 8};
constexpr Field size_field{73, 3};
constexpr Field order_field{77, 4};
constexpr Field predicate_result_field{81, 3};
constexpr Field predicate_operand_field{87, 4};

// How the instruction is scheduled. A scoreboard counts the results, or the reads of operands, that are still due.
constexpr Field stall_field{105, 4};
constexpr Field write_scoreboard_field{110, 3};
constexpr Field read_scoreboard_field{113, 3};
constexpr Field awaited_field{116, 6};
constexpr Field reuse_field{122, 4};

constexpr unsigned own_scoreboard = 5;
constexpr unsigned no_scoreboard = 7;
constexpr unsigned longest_fixed_latency = 13;  // That of a predicate.
constexpr unsigned no_operation = 0x918;
constexpr unsigned branch = 0x947;

unsigned bits_of(Predicate predicate) { return predicate.number | (predicate.is_negated ? 8U : 0U); }
unsigned size_code(unsigned words) { return 4 + static_cast<unsigned>(std::countr_zero(words)); }

}  // namespace

struct Assembler::Word {
  // `fixed` has the bits from 64 on that make it the wanted form of the operation.
  explicit Word(unsigned opcode, std::uint64_t fixed = 0) : halves{0, fixed} { set(opcode_field, opcode); }

  // The opcode also says what kind its second operand is.
  Word(unsigned opcode, std::uint64_t fixed, Register to, Register a, Source b)
      : Word(opcode | (b.is_number ? 0x800U : 0x200U), fixed) {
    set(result_field, to.number).set(first_field, a.number).set(second_field, b.bits);
  }

  Word(unsigned opcode, std::uint64_t fixed, Location location) : Word(opcode, fixed) {
    if (std::abs(location.offset) >= 1 << (offset_field.bits - 1)) throw Untraceable("has too many branches");
    set(first_field, location.base.number).set(offset_field, static_cast<std::uint64_t>(location.offset));
  }

  Word& set(Field field, std::uint64_t value) {
    for (unsigned bit = field.start; bit < field.start + field.bits; ++bit, value >>= 1U) {
      std::uint64_t& half = halves.at(bit / 64);
      half = (half & ~(std::uint64_t{1} << bit % 64)) | (value & 1U) << bit % 64;
    }
    return *this;
  }

  std::array<std::uint64_t, 2> halves;
};

Assembler::Word Assembler::word_at(std::uint64_t address) const {
  Word word(0);
  std::memcpy(word.halves.data(), &code_.at(address + instruction_bytes - 1) - (instruction_bytes - 1),
              instruction_bytes);
  return word;
}

void Assembler::put(std::uint64_t address, const Word& word) {
  code_.replace(address, instruction_bytes, reinterpret_cast<const char*>(word.halves.data()), instruction_bytes);
}

void Assembler::emit(Word word, Timing timing) {
  put(here(), word.set(guard_field, bits_of(std::exchange(guard_, always)))
                  .set(stall_field, longest_fixed_latency)
                  .set(write_scoreboard_field, timing == Timing::writes_later ? own_scoreboard : no_scoreboard)
                  .set(read_scoreboard_field, timing == Timing::reads_later ? own_scoreboard : no_scoreboard)
                  .set(awaited_field, 1U << own_scoreboard));
}

Assembler& Assembler::when(Predicate guard) {
  guard_ = guard;
  return *this;
}

// A matrix product has no scoreboard, and ends within three stalls.
void Assembler::await_everything() {
  for (int i = 0; i < 3; ++i) await_own();
  const std::uint64_t last = here() - instruction_bytes;
  put(last, word_at(last).set(awaited_field, ~0U));
}

void Assembler::await_own() { emit(Word(no_operation)); }
void Assembler::copy_of(std::uint64_t address) { put(here(), word_at(address)); }
void Assembler::forget_reuse(std::uint64_t address) { put(address, word_at(address).set(reuse_field, 0)); }

std::uint64_t Assembler::jump(std::uint64_t target) {
  const std::uint64_t address = here();
  emit(Word(branch).set(predicate_operand_field, bits_of(always)));
  aim(address, target);
  return address;
}

// It counts words of four bytes from the next instruction. From sm_90 on, the lowest eight bits lie apart.
void Assembler::aim(std::uint64_t jump_address, std::uint64_t target) {
  const auto words =
      static_cast<std::uint64_t>(static_cast<std::int64_t>(target - jump_address - instruction_bytes) / 4);
  Word word = word_at(jump_address);
  if (capability_ >= 90) word.set({16, 8}, words);
  put(jump_address, word.set({34, 48}, capability_ >= 90 ? words >> 8U : words));
}

void Assembler::replace_with_jump(std::uint64_t address, std::uint64_t target) {
  put(address, word_at(jump(0)).set(awaited_field, 0));
  code_.resize(here() - instruction_bytes);
  aim(address, target);
}

void Assembler::move(Register to, Source from) { emit(Word(0x002, 0xf00, to, {0}, from)); }

void Assembler::move_uniform(Register to, unsigned uniform_register) {
  emit(Word(0xc02, 0x8000f00).set(result_field, to.number).set(second_field, uniform_register));
}

void Assembler::read(Register to, Special special) {
  emit(Word(0x919).set(result_field, to.number).set({72, 8}, static_cast<unsigned>(special)), Timing::writes_later);
}

void Assembler::read_clock(Register to) {
  emit(Word(0x805, 0x5000).set(result_field, to.number));
  await_own();
}

void Assembler::read_long_clock(Register pair) {
  emit(Word(0x805, 0x15000).set(result_field, pair.number));
  await_own();
}

constexpr std::uint32_t all_predicates = 0x7f;

void Assembler::save_predicates(Register to) { emit(Word(0x003, 0, to, zero, all_predicates)); }
void Assembler::restore_predicates(Register from) { emit(Word(0x004, 0, {0}, from, all_predicates)); }

void Assembler::add(Register to, Register a, Source b) { emit(Word(0x010, 0x7ffe0ff, to, a, b)); }

void Assembler::multiply_add(Register to, Register a, Source b, Register c) {
  emit(Word(0x024, 0x78e0200, to, a, b).set(third_field, c.number));
}

void Assembler::multiply_add_wide(Register to_pair, Register a, Source b, Register c_pair) {
  emit(Word(0x025, 0x78e0000, to_pair, a, b).set(third_field, c_pair.number));
}

void Assembler::combine(Register to, Logic logic, Register a, Source b) {
  emit(Word(0x012, 0x78e00ff, to, a, b).set({72, 8}, static_cast<unsigned>(logic)));
}

void Assembler::shift_right(Register to, Register low, Register high, Source bits) {
  emit(Word(0x019, 0x1200, to, low, bits).set(third_field, high.number));
}

void Assembler::count_bits(Register to, Register from) { emit(Word(0x109, 0, to, {0}, from), Timing::writes_later); }

void Assembler::test_and(Predicate to, Register a, Test test, Source b, Predicate other) {
  emit(Word(0x00c, 0x700070, {0}, a, b)
           .set({76, 3}, static_cast<unsigned>(test))
           .set(predicate_result_field, to.number)
           .set(predicate_operand_field, bits_of(other)));
}

void Assembler::test_or(Predicate to, Register a, Test test, Source b, Predicate other) {
  const std::uint64_t address = here();
  test_and(to, a, test, b, other);
  put(address, word_at(address).set({74, 2}, 1));
}

void Assembler::vote(Register ballot, Predicate any, Predicate of) {
  emit(Word(0x806, 0x100)
           .set(result_field, ballot.number)
           .set(predicate_result_field, any.number)
           .set(predicate_operand_field, bits_of(of)));
}

void Assembler::from_lane_below(Register to, Register from) {
  constexpr unsigned up_by_one = 0x04200000;
  emit(Word(0x989, 0xe00ff).set(result_field, to.number).set(first_field, from.number).set(second_field, up_by_one),
       Timing::writes_later);
}

void Assembler::is_shared(Predicate to, Register address_pair) {
  emit(Word(0x3aa, 0x500, {address_pair}).set(result_field, zero.number).set(predicate_result_field, to.number),
       Timing::writes_later);
}

void Assembler::is_local(Predicate to, Register address_pair) {
  emit(Word(0x3aa, 0x300, {address_pair}).set(result_field, zero.number).set(predicate_result_field, to.number),
       Timing::writes_later);
}

void Assembler::load_constant(Register to, unsigned offset, unsigned words) {
  emit(Word(0xb82)
           .set(result_field, to.number)
           .set(first_field, zero.number)
           .set({38, 16}, offset)
           .set(size_field, size_code(words)),
       Timing::writes_later);
}

void Assembler::load(Register to, Location from) {
  emit(Word(0x381, 0x1e0900, from).set(result_field, to.number).set(order_field, weak_order()), Timing::writes_later);
}

void Assembler::store(Location to, Register from, unsigned words) {
  emit(Word(0x386, 0x100100, to)
           .set({32, 8}, from.number)
           .set(size_field, size_code(words))
           .set(order_field, weak_order()),
       Timing::reads_later);
}

void Assembler::load_local(Register to, Location from, unsigned words) {
  emit(Word(0x983, 0x100000, from).set(result_field, to.number).set(size_field, size_code(words)),
       Timing::writes_later);
}

void Assembler::store_local(Location to, Register from, unsigned words) {
  emit(Word(0x387, 0x100000, to).set({32, 8}, from.number).set(size_field, size_code(words)), Timing::reads_later);
}

void Assembler::fetch_add(Register to, Location at, Register amount) {
  emit(Word(0x3a8, 0x1e0100, at)
           .set(result_field, to.number)
           .set({32, 8}, amount.number)
           .set(order_field, atomic_order()),
       Timing::writes_later);
}

void Assembler::update(Update update, Location at, Register pair) {
  emit(Word(0x98e, 0x100500, at)
           .set({32, 8}, pair.number)
           .set({87, 3}, static_cast<unsigned>(update))
           .set(order_field, atomic_order()),
       Timing::reads_later);
}

}  // namespace warpsweep::sass
