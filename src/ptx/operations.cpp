#include "ptx/operations.h"

#include <algorithm>
#include <utility>

#include "ptx/pipes.h"

namespace warpsweep::ptx {
namespace {

using Role = counting::Operation::Role;

// Typical of NVIDIA's cards since Volta.
double cycles_of(const Statement& statement) {
  const std::string_view name = statement.name;
  if (name == "mov" || name == "cvta" || name == "st" || statement.space == Space::parameter) return 0;
  if (name == "tex") return 100;
  if (name == "div" || name == "rem" || (name == "sqrt" && !statement.has("approx"))) return 60;
  constexpr std::array queued{"ld",  "ldmatrix", "atom",  "shfl", "mma", "wmma", "bar", "barrier",
                              "rcp", "sqrt",     "rsqrt", "sin",  "cos", "ex2",  "lg2", "tanh"};
  if (std::ranges::find(queued, name) != queued.end()) return 25;
  return name == "bra" || (statement.last_type.is_float() && statement.last_type.bits == 64) ? 8 : 4;
}

bool has_any(const Statement& statement, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* word) { return statement.has(word); });
}

std::string tensor_type_of(const Statement& statement) {
  if (has_any(statement, {"e4m3", "e5m2"})) return "fp8";
  if (has_any(statement, {"s8", "u8", "s4", "u4", "b1"})) return "int8";
  for (const char* type : {"f64", "tf32", "bf16"}) {
    if (statement.has(type)) return type;
  }
  // GeForce cards are up to twice as fast where the sums are halves too.
  return statement.first_type.kind == Type::Kind::half ? "f16_sums" : "f16";
}

std::optional<counting::MatrixProduct> product_of(const Statement& statement) {
  if (statement.name != "mma" && !(statement.name == "wmma" && statement.has("mma")) && !statement.has("mma_async"))
    return std::nullopt;
  const auto [m, n, k] = matrix_shape_of(statement);
  return {{tensor_type_of(statement), 2.0 * m * n * k, statement.has("sp"), statement.name == "wgmma"}};
}

Role role_of(const Statement& statement) {
  const std::string_view name = statement.name;
  if (is_barrier(statement)) return Role::barrier;
  if (statement.has("bulk") || name == "suld" || name == "sust") return Role::unseen_traffic;
  if (name == "st" && statement.space <= Space::global) return Role::global_store;
  if (name == "tex" || name == "tld4") return Role::texture_fetch;
  if (name == "cvt" && statement.has("f32") && statement.has("f64"))
    return statement.first_type.bits == 64 ? Role::widens_a_float : Role::narrows_a_double;
  // The shape of a tcgen05 product lies in a descriptor, and no probe measures types of under eight bits.
  if ((name == "tcgen05" && statement.has("mma")) || (name == "mma" && has_any(statement, {"e2m1", "e2m3", "e3m2"})))
    return Role::unpriced_product;
  return (name == "ld" || name == "atom") && !statement.has("nc") ? Role::coherent_load : Role::plain;
}

counting::Operation operation_of(const Instruction& instruction) {
  counting::Operation operation{.block = instruction.block,
                                .place = instruction.place,
                                .role = role_of(instruction),
                                .load = estimated_load(instruction),
                                .works_on_doubles = instruction.has("f64"),
                                .cycles = cycles_of(instruction),
                                .reads = {std::string(instruction.guard)}};
  if (operation.role != Role::unpriced_product) operation.product = product_of(instruction);
  const bool has_result = !instruction.operand(0).empty() && instruction.operand(0).front() != "[";
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    for (const std::string_view token : instruction.operands[i]) {
      if (is_name(token)) (i == 0 && has_result ? operation.writes : operation.reads).emplace_back(token);
    }
  }
  return operation;
}

// Those whose values may differ within a warp.
std::set<std::string> varying_names(const Listing& listing, const counting::Code& code) {
  std::set<std::string> varying{"%tid.x", "%tid.y", "%tid.z", "%laneid"};
  for (std::size_t known = 0; std::exchange(known, varying.size()) < varying.size();) {
    for (std::size_t i = 0; i < code.operations.size(); ++i) {
      const counting::Operation& operation = code.operations[i];
      const Instruction& instruction = listing.instructions[i];
      const bool is_own_value = instruction.name == "atom" || instruction.space == Space::local ||
                                (instruction.space == Space::parameter && instruction.place.kernel.empty());
      if (is_own_value ||
          std::ranges::any_of(operation.reads, [&](const std::string& name) { return varying.contains(name); }))
        varying.insert(operation.writes.begin(), operation.writes.end());
    }
  }
  return varying;
}

// It does so for integers, where it can tell that all lanes have one address.
void note_merged_atomics(const Listing& listing, counting::Code& code) {
  const auto may_merge = [&](const counting::Site& site) {
    return site.kind == counting::Site::Kind::atomic && !site.is_on_floats &&
           has_any(listing.instructions[site.operation], {"add", "min", "max", "and", "or", "xor"});
  };
  if (std::ranges::none_of(code.sites, may_merge)) return;
  const std::set<std::string> varying = varying_names(listing, code);
  for (counting::Site& site : code.sites) site.merges_lanes = may_merge(site) && !varying.contains(site.base);
}

}  // namespace

counting::Code code_of(const Listing& listing, const std::vector<Site>& sites) {
  counting::Code code{.sites = {sites.begin(), sites.end()}, .blocks = listing.blocks};
  std::ranges::transform(listing.instructions, std::back_inserter(code.operations), operation_of);
  for (std::size_t block = 0; block < code.blocks; ++block) code.loops.insert(block);
  note_merged_atomics(listing, code);
  return code;
}

}  // namespace warpsweep::ptx
