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

  MachineEdit make(const Kernel& kernel, const counting::Code& code) {
    at_entry([&] {
      read_clock(span);
      keep(start_word, span);
      keep(waited_word, zero);
    });
    for (const ListedInstruction& each : std::span(kernel.instructions).subspan(1)) {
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
    load_findings(stamps);
    read(span, Special::unit);
    combine(span, Logic::both, span, counting::stamp_slots - 1);
    multiply_add_wide(stamps, span, sizeof(UnitStamps), stamps);
  }

  Location field(std::size_t offset) const { return {stamps, static_cast<std::int64_t>(offset)}; }

  // A warp runs on past a barrier until it touches memory.
  void time_barrier(const Instruction& barrier) {
    find_stamps();
    read_clock(span);
    move_here(barrier);
    store(field(offsetof(UnitStamps, unused)), zero, 1);
    read_clock(wide);
    multiply_add(span, span, minus_one, wide);
    recall(wide, waited_word);
    add(wide, wide, span);
    keep(waited_word, wide);
  }

  void stamp_exit(const ListedInstruction& exit) {
    evaluate(exits, exit);
    test_and(first, zero, Test::equal, zero);
    choose_first_lane(first, lanes, span, exits);
    count_bits(lanes, lanes);
    find_stamps();
    recall(span, start_word);
    read_long_clock(wide);
    multiply_add(span, span, minus_one, wide);
    move(span.next(), zero);
    when(first).update(Update::maximum, field(offsetof(UnitStamps, end)), wide);
    when(first).update(Update::maximum, field(offsetof(UnitStamps, longest_thread)), span);
    for (const Register half : {wide, wide.next()}) combine(half, Logic::not_first, half, zero);
    multiply_add_wide(wide, span, 1, wide);
    when(first).update(Update::maximum, field(offsetof(UnitStamps, inverted_start)), wide);
    multiply_add_wide(wide, span, lanes, zero);
    when(first).update(Update::add, field(offsetof(UnitStamps, all_threads)), wide);
    recall(span, waited_word);
    test_and(first, span, Test::unequal, zero, first);
    multiply_add_wide(wide, span, lanes, zero);
    when(first).update(Update::add, field(offsetof(UnitStamps, at_barriers)), wide);
  }

  const Register wide = scratch(0);
  const Register span = scratch(2);
  const Register stamps = scratch(4);
  const Register lanes = scratch(6);
};

}  // namespace

MachineEdit stamping_copy(const Kernel& kernel, const counting::Code& code) {
  return StampingCopy(kernel).make(kernel, code);
}

}  // namespace warpsweep::sass
