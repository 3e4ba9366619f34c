#pragma once

#include <functional>

#include "sass/assembler.h"
#include "sass/listing.h"

namespace warpsweep::sass {

// Adds code to a kernel without shifting any of it. One instruction gives way to a jump to the end of the code, where
// it runs together with the probe.
class Probes : public Assembler {
 public:
  static constexpr unsigned scratch_registers = 8;
  static constexpr unsigned kept_words = 2;

  // Probes get registers of their own if the kernel then has at most `most_registers`. Otherwise each borrows some,
  // whose values wait on the stack.
  Probes(const Kernel& kernel, unsigned most_registers);

  // These write the code of one probe, which may change all predicates and the scratch registers.
  void before(const Instruction& instruction, const std::function<void()>& write);
  void at_entry(const std::function<void()>& write);  // Nothing is live yet, so this may change any register but R1.
  // `write` runs the instruction itself, with move_here(). It may not have changed a predicate by then.
  void around(const Instruction& instruction, const std::function<void()>& write);
  void move_here(const Instruction& instruction);

  Register scratch(unsigned index) const { return {first_ + index}; }  // The first starts a group of four.
  void load_findings(Register pair) { load_constant(pair, kernel_.next_parameter, 2); }
  void read_kernels(Register to, unsigned number);  // What the kernel has in that register.
  // Whether the guard and any further condition hold. It takes the predicates as the kernel has them.
  void evaluate(Predicate to, const ListedInstruction& instruction);

  // Leaves `chosen` true only in the first of `lanes`, and gives their ballot.
  void choose_first_lane(Predicate chosen, Register ballot, Register spare, Predicate lanes);

  // A thread's words that last from one probe to the next.
  void keep(unsigned word, Register from);
  void recall(Register to, unsigned word);

  MachineEdit finish();

 protected:
  const Kernel& kernel() const { return kernel_; }

 private:
  void enter();
  void leave();
  void divert(const Instruction& instruction, const std::function<void()>& write);
  Location kept_location(unsigned word);

  const Kernel& kernel_;
  bool borrows_;
  unsigned first_;
  std::map<std::uint64_t, std::uint64_t> moves_;
};

}  // namespace warpsweep::sass
