#include <algorithm>
#include <cstddef>
#include <span>

#include "sass/instrument.h"
#include "sass/probes.h"

namespace warpsweep::sass {
namespace {

using counting::UnitStamps;

// Registers are handed out in eights, and no unit is short of them where a thread has 32.
unsigned registers_for_free(const Kernel& kernel) { return std::max((kernel.registers + 7) / 8 * 8, 32U); }

class StampingCopy : Probes {
 public:
  explicit StampingCopy(const Kernel& kernel) : Probes(kernel, registers_for_free(kernel)) {}

  MachineEdit make(const counting::Code& code) {
    at_entry([&] {
      read_clock(span_);
      keep(start_word, span_);
      keep(waited_word, zero);
    });
    for (const ListedInstruction& each : std::span(kernel().instructions).subspan(1)) {
      const bool names_registers =
          std::ranges::any_of(each.operands, [](const std::string& operand) { return operand.starts_with('R'); });
      if (!each.is_movable || names_registers) continue;
      if (each.name == "EXIT" && each.operands.front().empty()) before(each, [&] { stamp_exit(each); });
      if (code.operations[each.operation].role == counting::Operation::Role::barrier)
        around(each, [&] { time_barrier(each); });
    }
    return finish();
  }

 private:
  static constexpr Predicate exits{0};
  static constexpr Predicate first{1};
  static constexpr unsigned start_word = 0;
  static constexpr unsigned waited_word = 1;
  static constexpr std::uint32_t minus_one = ~0U;

  void find_stamps() {
    load_findings(stamps_);
    read(span_, Special::unit);
    combine(span_, Logic::both, span_, counting::stamp_slots - 1);
    multiply_add_wide(stamps_, span_, sizeof(UnitStamps), stamps_);
  }

  Location field(std::size_t offset) const { return {stamps_, static_cast<std::int64_t>(offset)}; }

  // A warp runs on past a barrier until it touches memory.
  void time_barrier(const Instruction& barrier) {
    find_stamps();
    read_clock(span_);
    move_here(barrier);
    store(field(offsetof(UnitStamps, unused)), zero, 1);
    read_clock(wide_);
    multiply_add(span_, span_, minus_one, wide_);
    recall(wide_, waited_word);
    add(wide_, wide_, span_);
    keep(waited_word, wide_);
  }

  void stamp_exit(const ListedInstruction& exit) {
    evaluate(exits, exit);
    test_and(first, zero, Test::equal, zero);
    choose_first_lane(first, lanes_, span_, exits);
    count_bits(lanes_, lanes_);
    find_stamps();
    recall(span_, start_word);
    read_long_clock(wide_);
    multiply_add(span_, span_, minus_one, wide_);
    move(span_.next(), zero);
    when(first).update(Update::maximum, field(offsetof(UnitStamps, end)), wide_);
    when(first).update(Update::maximum, field(offsetof(UnitStamps, longest_thread)), span_);
    for (const Register half : {wide_, wide_.next()}) combine(half, Logic::not_first, half, zero);
    multiply_add_wide(wide_, span_, 1, wide_);
    when(first).update(Update::maximum, field(offsetof(UnitStamps, inverted_start)), wide_);
    multiply_add_wide(wide_, span_, lanes_, zero);
    when(first).update(Update::add, field(offsetof(UnitStamps, all_threads)), wide_);
    recall(span_, waited_word);
    test_and(first, span_, Test::unequal, zero, first);
    multiply_add_wide(wide_, span_, lanes_, zero);
    when(first).update(Update::add, field(offsetof(UnitStamps, at_barriers)), wide_);
  }

  const Register wide_ = scratch(0);
  const Register span_ = scratch(2);
  const Register stamps_ = scratch(4);
  const Register lanes_ = scratch(6);
};

}  // namespace

MachineEdit stamping_copy(const Kernel& kernel, const counting::Code& code) { return StampingCopy(kernel).make(code); }

}  // namespace warpsweep::sass
