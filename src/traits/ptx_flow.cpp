#include <algorithm>

#include "base/text.h"
#include "c_code/code.h"
#include "ptx/listing.h"
#include "traits/flow.h"

namespace warpsweep {
namespace {

using flow::Bits;
using flow::Flow;
using flow::Name;
using flow::Op;

Bits bits_of(const ptx::Instruction& each, ptx::Type type) {
  if (type.kind == ptx::Type::Kind::floating) return type.bits == 64 ? Bits::f64 : Bits::f32;
  if (type.kind != ptx::Type::Kind::half) return Bits::integer;
  if (each.has("bf16") || each.has("bf16x2")) return Bits::bf16;
  return each.has("f16") || each.has("f16x2") ? Bits::f16 : Bits::integer;
}

Bits result_of(const ptx::Instruction& each) {
  if (is_any(each.name, "setp testp")) return Bits::nothing;
  const bool only_moves =
      is_any(each.name, "mov selp slct prmt shfl cvt") && !each.first_type.is_float() && !each.last_type.is_float();
  return only_moves ? Bits::as_operands : bits_of(each, each.first_type);
}

class PtxReader {
 public:
  PtxReader(const ptx::Listing& listing, const ptx::Function& kernel) : listing_(listing), kernel_(kernel) {
    for (const ptx::Variable& variable : listing.outline.variables) note_variable(variable);
    for (waiting_ = {&kernel}; next_function_ < waiting_.size(); ++next_function_) read(*waiting_[next_function_]);
  }

  std::optional<KernelTraits> traits() const { return can_follow_ ? std::optional(traits_of(flow_)) : std::nullopt; }

 private:
  void note_variable(const ptx::Variable& variable) {
    if (variable.space == ptx::Space::shared || variable.space == ptx::Space::local) on_chip_[variable.name] = variable;
  }

  using Branches = std::vector<std::pair<flow::Jump, std::string_view>>;  // With their labels.
  using StepsByOffset = std::map<std::size_t, std::size_t>;               // Of instructions. SIZE_MAX for a way out.

  void note_variables_in(const ptx::Function& function) {
    for (std::size_t i = 0; i + 1 < function.body.size(); ++i) {
      if (!ptx::starts_declaration(function.body[i]) || function.body[i] == ".reg") continue;
      for (const ptx::Variable& each : ptx::read_variables(ptx::Cursor(function.body.subspan(i)).take_statement()))
        note_variable(each);
    }
  }

  void read(const ptx::Function& function) {
    if (function.body.empty()) return;
    note_variables_in(function);
    StepsByOffset step_at;
    Branches branches;
    Name failed_test = Flow::nothing;  // Of the branch just before.
    for (const ptx::Instruction& each : listing_.instructions) {
      if (each.offset < listing_.offset_of(function.body.front()) ||
          each.offset > listing_.offset_of(function.body.back()))
        continue;
      const std::size_t first = flow_.steps.size();
      const bool leaves = is_any(each.name, "ret exit");
      step_at[each.offset] = leaves && each.guard.empty() ? SIZE_MAX : first;
      const Name guard = each.guard.empty() ? Flow::nothing : name_of(each.guard);
      flow_.assign(Flow::nothing, Op::other, {guard});
      if (each.name == "bra" || leaves) {
        const flow::Jump jump{flow_.steps.size(), 0, each.guard.empty() ? failed_test : guard};
        branches.emplace_back(jump, ptx::Cursor(each.operand(0)).peek());
      } else {
        note_kind(each);
        lower(each);
        if (!each.guard.empty()) flow_.guarded.push_back({first, flow_.steps.size(), {guard}});
      }
      failed_test = each.name == "bra" ? guard : Flow::nothing;
    }
    follow(branches, function, step_at);
  }

  void follow(const Branches& branches, const ptx::Function& function, const StepsByOffset& step_at) {
    std::map<std::string_view, std::size_t> label_offsets;
    for (std::size_t i = 0; i + 1 < function.body.size(); ++i) {
      if (function.body[i + 1] == ":") label_offsets[function.body[i]] = listing_.offset_of(function.body[i]);
    }
    std::vector<flow::Jump> jumps;
    for (auto [jump, label] : branches) {
      const auto target = label_offsets.contains(label) ? step_at.lower_bound(label_offsets.at(label)) : step_at.end();
      jump.to_step = target == step_at.end() ? SIZE_MAX : target->second;
      if (jump.to_step == jump.from_step) ++jump.to_step;  // Forward, though only past itself.
      jumps.push_back(jump);
    }
    flow_.follow_jumps(jumps);
  }

  Name name_of(std::string_view word) {
    constexpr std::array<std::string_view, 4> indexes{"%tid.", "%ctaid.", "%ntid.", "%nctaid."};
    for (std::size_t kind = 0; kind < indexes.size(); ++kind) {
      if (!word.starts_with(indexes.at(kind))) continue;
      return Flow::index(static_cast<flow::Index>(kind), std::min<std::size_t>(word.back() - 'x', 2));
    }
    can_follow_ &= !is_any(word, "%tid %ctaid %ntid %nctaid");
    if (word.starts_with("%lane") || word == "%warpid") {
      flow_.traits.uses_warps = true;
      return flow_.compute(Op::other, {Flow::index(flow::Index::thread, 0)});
    }
    if (const auto number = ptx::literal_bits(word)) return flow_.number(*number);
    if (const auto found = on_chip_.find(word); found != on_chip_.end()) {
      const ptx::Variable& variable = found->second;
      if (variable.space == ptx::Space::local) return Flow::private_memory;
      if (variable.is_array && variable.bytes > 0)
        flow_.traits.add_shared_array(static_cast<std::int64_t>(variable.bytes / variable.alignment_bytes));
      return Flow::shared_memory;
    }
    const ptx::Function* called = word.starts_with('%') ? nullptr : listing_.outline.definition(word);
    if (called) wait_for(*called);
    // A struct whose address is passed on, or worked on.
    flow_.hides_accesses |= place_at(word).has_value();
    return flow_.named(std::to_string(next_function_) + std::string(word));
  }

  // Of a kernel's parameter, or of a register with an address within one.
  std::optional<ArgumentPlace> place_at(std::string_view word) const {
    if (next_function_ > 0) return std::nullopt;
    if (const auto alias = aliases_.find(word); alias != aliases_.end()) return alias->second;
    const auto parameter = std::ranges::find(kernel_.parameters, word, &ptx::Variable::name);
    if (parameter == kernel_.parameters.end()) return std::nullopt;
    return ArgumentPlace{static_cast<std::size_t>(parameter - kernel_.parameters.begin())};
  }

  // True where the instruction only works out such an address.
  bool note_alias(const ptx::Instruction& each) {
    auto place = place_at(ptx::Cursor(each.operand(1)).peek());
    const auto offset = ptx::literal_bits(each.name == "mov" ? "0" : ptx::Cursor(each.operand(2)).peek());
    if (!place || !offset || !is_any(each.name, "mov add")) return false;
    place->offset += *offset;
    const bool is_new = aliases_.emplace(ptx::Cursor(each.operand(0)).peek(), *place).second;
    flow_.hides_accesses |= !is_new;
    return is_new;
  }

  void wait_for(const ptx::Function& function) {
    if (!function.is_kernel && std::ranges::count(waiting_, &function) == 0) waiting_.push_back(&function);
  }

  std::vector<Name> names_in(ptx::Tokens operand) {
    std::vector<Name> names;
    for (const std::string_view word : operand) {
      if (ptx::is_name(word) || ptx::literal_bits(word)) names.push_back(name_of(word));
    }
    return names;
  }

  Name value_of(ptx::Tokens operand) {
    if (operand.size() == 2 && operand[0] == "-" && ptx::literal_bits(operand[1]))
      return flow_.number(-ptx::literal_bits(operand[1]).value_or(0));
    std::vector<Name> names = names_in(operand);
    return names.size() == 1 ? names.front() : flow_.compute(Op::other, std::move(names));
  }

  void note_kind(const ptx::Instruction& each) {
    KernelTraits& traits = flow_.traits;
    traits.has_barrier |= ptx::is_barrier(each) || each.name == "mbarrier";
    traits.uses_warps |=
        is_any(each.name, "shfl vote match redux activemask elect mma wmma wgmma ldmatrix stmatrix movmatrix") ||
        each.has("warp");
    flow_.hides_accesses |= is_any(each.name, "cp tex tld4 suld");
    traits.has_shared_memory |= each.name == "cp";
    if (is_any(each.name, "atom red") && each.has("add") && each.last_type.kind == ptx::Type::Kind::floating)
      traits.atomic_float_bytes = static_cast<int>(each.last_type.bits / 8);
    if (each.name != "call") return;
    const auto target = std::ranges::find_if(each.operands, [](ptx::Tokens part) { return part.size() == 1; });
    const std::string_view callee = target == each.operands.end() ? "" : target->front();
    if (callee.starts_with('%')) {
      for (const ptx::Function& function : listing_.outline.functions) wait_for(function);
    } else if (callee == "vprintf") {
      traits.prints = true;
    } else if (is_any(callee, "malloc free") || callee.starts_with("__cudaCDP") || callee.starts_with("cudaGraph")) {
      traits.acts_elsewhere = true;
    } else {
      can_follow_ &= callee == "__assertfail" || listing_.outline.definition(callee) != nullptr;
    }
  }

  // The parameters and results of all calls share one name.
  void lower_parameter(const ptx::Instruction& each) {
    const Name passed = flow_.named("passed");
    if (each.name == "st") return flow_.assign(passed, Op::other, names_in(each.operand(1)));
    const auto term = ptx::read_term(ptx::Cursor(each.operand(1)).take_bracketed()).value_or(ptx::Term{});
    const auto start = place_at(term.name);
    for (std::size_t offset = term.number; const Name result : names_in(each.operand(0))) {
      const bool may_point = start && each.last_type.bits == 64;
      const Name value = may_point ? flow_.argument({start->argument, start->offset + offset}) : flow_.fresh();
      flow_.assign(result, Op::copy, {start ? value : passed});
      offset += each.last_type.bits / 8;
    }
  }

  void lower_access(const ptx::Instruction& each, std::size_t address_at) {
    std::vector<Name> address = names_in(each.operand(address_at));
    if (each.space == ptx::Space::shared) address.push_back(Flow::shared_memory);
    if (each.space == ptx::Space::local) address.push_back(Flow::private_memory);
    if (address.size() < 2) address.resize(2, Flow::nothing);
    std::vector<Name> operands{flow_.compute(Op::add, std::move(address))};
    for (std::size_t i = address_at + 1; i < each.operands.size(); ++i) operands.push_back(value_of(each.operand(i)));
    const Op plain = address_at == 0 ? Op::store : Op::load;
    const Name value = flow_.compute(is_any(each.name, "atom red sured") ? Op::atomic : plain, std::move(operands));
    if (each.last_type.is_float()) flow_.mark_last(bits_of(each, each.last_type));
    if (address_at == 0) return;
    for (const Name result : names_in(each.operand(0))) flow_.assign(result, Op::other, {value});
  }

  static Op op_of(const ptx::Instruction& each) {
    if (each.name == "setp") {
      const bool orders = std::ranges::any_of(std::array{"lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"},
                                              [&](const char* word) { return each.has(word); });
      return orders && each.operands.size() == 3 ? Op::compare : Op::other;
    }
    if (each.first_type.is_float() || each.last_type.is_float() || each.has("hi") || each.has("sat")) return Op::other;
    if (is_any(each.name, "mov cvt cvta")) return each.operands.size() == 2 ? Op::copy : Op::other;
    if (each.operands.size() < 3) return Op::other;
    if (is_any(each.name, "mul mul24 mad mad24")) return Op::multiply;
    if (each.name == "shl") return Op::shift_left;
    if (each.name == "add") return Op::add;
    return each.name == "sub" ? Op::subtract : Op::other;
  }

  void lower(const ptx::Instruction& each) {
    if (each.space == ptx::Space::parameter && is_any(each.name, "ld st")) return lower_parameter(each);
    if (note_alias(each)) return;
    const auto address =
        std::ranges::find_if(each.operands, [](ptx::Tokens part) { return !part.empty() && part.front() == "["; });
    if (address != each.operands.end()) return lower_access(each, address - each.operands.begin());
    const bool has_result = !is_any(each.name, "bar barrier call brx nanosleep") || each.has("red");
    std::vector<Name> operands;
    for (std::size_t i = has_result ? 1 : 0; i < each.operands.size(); ++i)
      operands.push_back(value_of(each.operand(i)));
    const std::vector<Name> results = has_result ? names_in(each.operand(0)) : std::vector{Flow::nothing};
    Op op = results.size() == 1 ? op_of(each) : Op::other;
    if (op == Op::multiply && operands.size() == 3) {
      operands = {flow_.compute(op, {operands[0], operands[1]}), operands[2]};
      op = Op::add;
    }
    for (const Name result : results) {
      flow_.assign(result, op, operands);
      flow_.mark_last(result_of(each));
    }
  }

  const ptx::Listing& listing_;
  const ptx::Function& kernel_;
  Flow flow_;
  std::map<std::string_view, ptx::Variable> on_chip_;
  std::map<std::string_view, ArgumentPlace> aliases_;
  std::vector<const ptx::Function*> waiting_;
  std::size_t next_function_ = 0;
  bool can_follow_ = true;
};

}  // namespace

std::optional<KernelTraits> traits_of_ptx(const std::string& ptx, const std::string& symbol) {
  const ptx::Listing listing(ptx, {symbol});
  const ptx::Function* kernel = listing.outline.definition(symbol);
  return kernel ? PtxReader(listing, *kernel).traits() : std::nullopt;
}

}  // namespace warpsweep
