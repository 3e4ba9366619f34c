#include "sass/probes.h"

#include <algorithm>

namespace warpsweep::sass {
namespace {

// After the scratch registers.
constexpr unsigned predicates_register = Probes::scratch_registers;
constexpr unsigned spare_register = predicates_register + 1;
constexpr unsigned probe_registers = spare_register + 1;

constexpr unsigned hidden_registers = 2;  // A kernel states two more than it names.
constexpr unsigned first_borrowed = 4;    // The tensor cores' running products lie higher.
constexpr std::int64_t borrowed_bytes = 4 * std::int64_t{probe_registers};
constexpr unsigned added_stack_bytes = 64;  // The kept words lie at its far end.
constexpr std::uint64_t code_alignment = 128;

unsigned first_free(const Kernel& kernel) { return (kernel.registers + 3) / 4 * 4; }

unsigned registers_with_own(const Kernel& kernel) {
  return first_free(kernel) + probe_registers + Probes::kept_words + hidden_registers;
}

Location borrowed_location(unsigned index) { return {stack_pointer, 4 * std::int64_t{index} - borrowed_bytes}; }

}  // namespace

Probes::Probes(const Kernel& kernel, unsigned most_registers)
    : Assembler(kernel.code, kernel.capability),
      kernel_(kernel),
      borrows_(registers_with_own(kernel) > most_registers),
      first_(borrows_ ? first_borrowed : first_free(kernel)) {
  for (const Instruction& each : kernel.instructions) {
    const auto is_reused = [](const std::string& operand) { return operand.find(".reuse") != std::string::npos; };
    if (std::ranges::any_of(each.operands, is_reused)) forget_reuse(each.address);
  }
}

void Probes::enter() {
  await_everything();
  for (unsigned i = 0; borrows_ && i < probe_registers; i += 2) store_local(borrowed_location(i), scratch(i), 2);
  save_predicates(scratch(predicates_register));
}

void Probes::leave() {
  restore_predicates(scratch(predicates_register));
  for (unsigned i = 0; borrows_ && i < probe_registers; i += 2) load_local(scratch(i), borrowed_location(i), 2);
  await_own();
}

void Probes::move_here(const Instruction& instruction) {
  moves_[instruction.address] = here();
  copy_of(instruction.address);
}

void Probes::divert(const Instruction& instruction, const std::function<void()>& write) {
  const std::uint64_t start = here();
  write();
  jump(instruction.address + instruction_bytes);
  replace_with_jump(instruction.address, start);
}

void Probes::around(const Instruction& instruction, const std::function<void()>& write) {
  divert(instruction, [&] {
    enter();
    write();
    leave();
  });
}

void Probes::before(const Instruction& instruction, const std::function<void()>& write) {
  divert(instruction, [&] {
    enter();
    write();
    leave();
    move_here(instruction);
  });
}

// The first instruction sets the stack pointer.
void Probes::at_entry(const std::function<void()>& write) {
  divert(kernel_.instructions.front(), [&] {
    move_here(kernel_.instructions.front());
    await_everything();
    write();
    await_own();
  });
}

void Probes::read_kernels(Register to, unsigned number) {
  const bool is_borrowed = borrows_ && number >= first_ && number < first_ + probe_registers;
  is_borrowed ? load_local(to, borrowed_location(number - first_), 1) : move(to, Register{number});
}

void Probes::evaluate(Predicate to, const ListedInstruction& instruction) {
  const Register holds = scratch(spare_register);
  move(holds, 1);
  for (const std::string& condition : {instruction.guard, instruction.access ? instruction.access->condition : ""}) {
    const std::size_t at = condition.find('P');
    if (at == std::string::npos || condition.find('U') != std::string::npos) continue;
    const Predicate predicate{condition.ends_with('T') ? always.number : number_of(condition),
                              condition.find('!') < at};
    when(!predicate).move(holds, zero);
  }
  test_and(to, holds, Test::unequal, zero);
}

void Probes::choose_first_lane(Predicate chosen, Register ballot, Register spare, Predicate lanes) {
  vote(ballot, always, lanes);
  read(spare, Special::lower_lanes);
  combine(spare, Logic::both, spare, ballot);
  test_and(chosen, spare, Test::equal, zero, chosen);
  when(!lanes).test_and(chosen, zero, Test::unequal, zero);
}

Location Probes::kept_location(unsigned word) {
  load_constant(scratch(spare_register), kernel_.stack_top, 1);
  return {scratch(spare_register), 4 * std::int64_t{word} - kernel_.stack_bytes - added_stack_bytes};
}

void Probes::keep(unsigned word, Register from) {
  borrows_ ? store_local(kept_location(word), from, 1) : move(scratch(probe_registers + word), from);
}

void Probes::recall(Register to, unsigned word) {
  borrows_ ? load_local(to, kept_location(word), 1) : move(to, scratch(probe_registers + word));
}

// A unit fetches instructions ahead, so some follow the last that runs.
MachineEdit Probes::finish() {
  for (const std::uint64_t end = here() + code_alignment; here() < end || here() % code_alignment != 0;) await_own();
  const unsigned borrowing = std::max(kernel_.registers, first_borrowed + probe_registers + hidden_registers);
  return {kernel_.symbol, code(), moves_, borrows_ ? borrowing : registers_with_own(kernel_),
          borrows_ ? added_stack_bytes : 0};
}

}  // namespace warpsweep::sass
