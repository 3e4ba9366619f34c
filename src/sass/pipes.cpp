#include "sass/pipes.h"

#include <algorithm>

namespace warpsweep::sass {
namespace {

using counting::Pipe;

// A wide result takes a pipe twice. The largest chips reach their rate for halves only with the tensor cores' help.
double turns_of(const Instruction& instruction, Pipe pipe, int capability) {
  if (pipe == Pipe::fp16 && (capability == 80 || capability == 90)) return instruction.has("MMA") ? 0 : 2;
  if (pipe == Pipe::fp32 && instruction.name.ends_with('2')) return 2;
  if (pipe == Pipe::spill) return words_of(instruction);
  return instruction.name == "IMAD" && (instruction.has("WIDE") || instruction.has("HI")) ? 2 : 1;
}

}  // namespace

Pipe pipe_of(const Instruction& instruction) {
  static const std::vector<std::pair<Pipe, std::string_view>> names{
      {Pipe::fp32, "FFMA FADD FMUL FSWZADD FFMA2 FADD2 FMUL2"},
      {Pipe::fp64, "DFMA DADD DMUL DSETP"},
      {Pipe::fp16, "HFMA2 HADD2 HMUL2 HSETP2 HSET2"},
      {Pipe::multiply, "IMAD IDP IMUL VIADD"},
      {Pipe::logic,
       "IADD3 IADD LOP3 SHF LEA ISETP FSETP FSET FMNMX IMNMX VIMNMX VIADDMNMX HMNMX2 SEL FSEL PRMT MOV IABS PLOP3 P2R "
       "R2P BMSK SGXT VABSDIFF VABSDIFF4 I2FP F2FP F2IP FCHK VOTE FMNMX3 VIMNMX3"},
      {Pipe::special, "MUFU F2F F2I I2F FRND POPC FLO BREV"},
      {Pipe::shuffle, "SHFL MATCH"},
      {Pipe::spill, "LDL STL"}};
  const auto found = std::ranges::find_if(names, [&](const auto& entry) { return instruction.is(entry.second); });
  return found == names.end() ? Pipe::issue : found->first;
}

counting::PipeLoad load_of(const Instruction& instruction, int capability) {
  const Pipe pipe = pipe_of(instruction);
  counting::PipeLoad load;
  load[pipe] = turns_of(instruction, pipe, capability);
  load[Pipe::issue] = 1;
  load.spill_stores = instruction.name == "STL" ? load[pipe] : 0;
  return load;
}

unsigned words_of(const Instruction& instruction) {
  if (instruction.has("256")) return 8;
  if (instruction.has("128")) return 4;
  if (instruction.is("LDSM STSM")) return instruction.has("4") ? 4 : 1 + unsigned{instruction.has("2")};
  const bool is_wide_atomic =
      instruction.is("RED REDG ATOM ATOMG") && (instruction.has("F64") || instruction.has("S64"));
  return instruction.has("64") || instruction.has("WIDE") || is_wide_atomic || instruction.is("DFMA DADD DMUL") ? 2 : 1;
}

}  // namespace warpsweep::sass
