#include <algorithm>

#include "base/text.h"
#include "ptx/pipes.h"

namespace warpsweep::ptx {
namespace {

PipeLoad load_of(std::initializer_list<std::pair<Pipe, double>> parts) {
  PipeLoad load;
  for (const auto& [pipe, count] : parts) {
    load[pipe] += count;
    if (pipe != Pipe::issue) load[Pipe::issue] += count;
  }
  return load;
}

PipeLoad load_of_conversion(const Statement& statement) {
  const Type to = statement.first_type;
  const Type from = statement.last_type;
  if (!to.is_float() && !from.is_float()) return load_of({{Pipe::logic, 0.5}});
  if (from.kind == Type::Kind::half && to.is_float()) return load_of({{Pipe::fp16, 1}});
  const bool is_quick =
      to.kind == Type::Kind::half || statement.has("sat") || (to.bits == 32 && !from.is_float() && from.bits == 32);
  return load_of({{is_quick ? Pipe::logic : Pipe::special, 1}});
}

PipeLoad load_of_floats(const Statement& statement) {
  const Type type = statement.last_type;
  const Pipe by_width = type.bits == 64 ? Pipe::fp64 : Pipe::fp32;
  const Pipe own = type.kind == Type::Kind::half ? Pipe::fp16 : by_width;
  const std::string_view name = statement.name;
  if (is_any(name, "neg abs")) return {};
  if (name == "mul" && !statement.has("rn")) return load_of({{own, 0.5}});  // It is often fused with an addition.
  if (is_any(name, "add sub mul fma mad")) return load_of({{own, 1}});
  if (is_any(name, "div rcp sqrt") && !statement.has("approx") && !statement.has("full"))
    return load_of({{Pipe::special, 1}, {own, own == Pipe::fp64 ? 8 : 4}, {Pipe::logic, 1}, {Pipe::issue, 3}});
  if (is_any(name, "div rcp sqrt rsqrt sin cos ex2 lg2 tanh"))
    return load_of({{Pipe::special, 1}, {Pipe::fp32, statement.has("ftz") ? 0.5 : 1.5}});
  return load_of({{own == Pipe::fp64 && name != "selp" ? own : Pipe::logic, 1}});
}

// The assembler folds many of these into their neighbours or into addresses, and spreads additions over two pipes.
PipeLoad load_of_integers(const Statement& statement) {
  const std::string_view name = statement.name;
  const double words = statement.last_type.bits == 64 ? 2 : 1;
  if (is_any(name, "div rem"))
    return load_of({{Pipe::special, 1}, {Pipe::multiply, 4 * words * words}, {Pipe::logic, 6 * words * words}});
  if (is_any(name, "mul mad mul24 mad24 dp4a dp2a")) return load_of({{Pipe::multiply, words * words}});
  if (is_any(name, "popc clz brev bfind")) return load_of({{Pipe::special, words}});
  if (is_any(name, "add sub")) return load_of({{Pipe::logic, 0.5}, {Pipe::issue, words == 1 ? 0.25 : 0}});
  return load_of({{Pipe::logic, is_any(name, "and or xor not shl") ? 0.6 * words : words}});
}

}  // namespace

PipeLoad estimated_load(const Statement& statement) {
  const std::string_view name = statement.name;
  if (is_any(name, "mov cvta") || statement.space == Space::parameter) return {};
  if (name == "cvt") return load_of_conversion(statement);
  if (is_any(name, "shfl match")) return load_of({{Pipe::shuffle, 1}});
  if (statement.has("f32x2")) return load_of({{Pipe::fp32, 2}, {Pipe::issue, -1}});  // One slot for both.
  if (statement.last_type.bits == 0 || is_any(name, "ld st atom red tex mma wmma wgmma tcgen05 ldmatrix"))
    return load_of({{Pipe::issue, 1}});
  return statement.last_type.is_float() ? load_of_floats(statement) : load_of_integers(statement);
}

}  // namespace warpsweep::ptx
