#include <algorithm>

#include "base/text.h"
#include "c_code/code.h"
#include "sass/instruction.h"
#include "traits/flow.h"

namespace warpsweep {
namespace {

using flow::Bits;
using flow::Flow;
using flow::Name;
using flow::Op;
using MachineInstruction = sass::Instruction;
using sass::registers_in;

Bits result_of(const MachineInstruction& each) {
  const std::string& name = each.name;
  if (name.ends_with("SETP") || (name == "HFMA2" && std::ranges::count(each.operands, "-RZ") > 0)) return Bits::nothing;
  if (is_any(name, "MOV SEL FSEL PRMT SHFL") || each.has("MOV")) return Bits::as_operands;
  if (is_any(name, "DADD DMUL DFMA DMMA")) return Bits::f64;
  if (is_any(name, "FADD FMUL FFMA FMNMX FSWZADD")) return Bits::f32;
  const bool is_narrow = is_any(name, "HADD2 HMUL2 HFMA2 HMNMX2 HMMA HGMMA");
  if (!is_narrow && !is_any(name, "F2F F2FP I2F I2FP MUFU FRND")) return Bits::integer;
  // The first type that it names is the result's.
  for (const std::string& modifier : split(each.opcode, '.')) {
    if (modifier.starts_with("BF16")) return Bits::bf16;
    if (is_any(modifier, "F16 F32 F64")) return std::array{Bits::f16, Bits::f32, Bits::f64}.at((modifier[1] - '0') / 3);
    if (is_any(modifier, "E4M3 E5M2")) return Bits::integer;
  }
  return is_narrow || name == "F2FP" ? Bits::f16 : Bits::f32;
}

// Each write to a register gets a name of its own, and a loop hands its last names back to its first.
class MachineReader {
 public:
  MachineReader(unsigned architecture, const std::vector<std::size_t>& offsets)
      : architecture_(architecture), offsets_(offsets) {
    flow_.traits.is_exact = false;
  }

  void read(const MachineInstruction& each) {
    step_at_[each.address] = flow_.steps.size();
    const Name guard = value_of(each.guard);
    note_kind(each);
    if (each.name == "BRA") return branch(each);
    const std::size_t first = flow_.steps.size();
    if (!each.operands.empty()) lower(each);
    if (!each.guard.empty())
      flow_.guarded.push_back({first, each.name == "EXIT" ? SIZE_MAX : flow_.steps.size(), {guard}});
  }

  KernelTraits traits() {
    std::vector<flow::Jump> jumps;
    for (auto [jump, address] : jumps_) {
      jump.to_step = step_at_.contains(address) ? step_at_.at(address) : SIZE_MAX;
      jumps.push_back(jump);
    }
    flow_.follow_jumps(jumps);
    return traits_of(flow_);
  }

 private:
  // The driver puts the sizes at the start of the first bank of constants, and the arguments further on.
  Name constant_at(std::uint64_t address) {
    const std::uint64_t sizes = architecture_ < 100 ? 0 : 0x360;
    const std::uint64_t counts = architecture_ < 100 ? 0xc : 0x370;
    const std::uint64_t from_hopper_on = architecture_ < 100 ? 0x210 : 0x380;
    const std::uint64_t arguments = architecture_ < 90 ? 0x160 : from_hopper_on;
    if (address - sizes < 12) return Flow::index(flow::Index::group_size, (address - sizes) / 4);
    if (address - counts < 12) return Flow::index(flow::Index::group_count, (address - counts) / 4);
    if (address < arguments || address % 8 != 0 || offsets_.empty()) return flow_.fresh();
    const auto after = std::ranges::upper_bound(offsets_, address - arguments);
    if (after == offsets_.begin()) return flow_.fresh();
    return flow_.argument({static_cast<std::size_t>(after - offsets_.begin() - 1), address - arguments - after[-1]});
  }

  // `word` is 1 for the upper half of a pair.
  Name value_of(const std::string& operand, std::uint64_t word = 0) {
    constexpr std::string_view bank = "c[0x0][0x";
    if (const std::size_t at = operand.find(bank); at != std::string::npos)
      return constant_at(std::strtoull(&operand[at + bank.size()], nullptr, 16) + 4 * word);
    if (operand == "c[0x0][RZ]") return constant_at(4 * word);
    if (operand.starts_with("SR_TID.") || operand.starts_with("SR_CTAID.")) {
      return Flow::index(operand.starts_with("SR_TID") ? flow::Index::thread : flow::Index::group,
                         std::min<std::size_t>(operand.back() - 'X', 2));
    }
    flow_.traits.uses_warps |= operand == "SR_LANEID";
    std::vector<Name> names;
    for (const std::string& each : registers_in(operand)) {
      if (const auto found = current_.find(each); found != current_.end()) names.push_back(found->second);
    }
    return names.size() == 1 ? names.front() : flow_.compute(Op::other, std::move(names));
  }

  void write(const MachineInstruction& each, const std::string& target, Name value) {
    const Name name = flow_.compute(Op::copy, {value});
    if (!each.guard.empty() && current_.contains(target)) flow_.assign(name, Op::copy, {current_.at(target)});
    current_[target] = name;
    register_of_[name] = target;
  }

  void branch(const MachineInstruction& each) {
    const std::uint64_t target = std::strtoull(each.operands.back().c_str(), nullptr, 16);
    const Name condition = value_of(each.guard + " " + each.operands.front());
    const std::size_t end = flow_.steps.size();
    const std::size_t head = target <= each.address && step_at_.contains(target) ? step_at_.at(target) : end;
    std::set<Name> from_before;
    std::set<Name> defined;
    for (std::size_t i = head; i < end; ++i) {
      for (const Name operand : flow_.steps[i].operands) {
        if (register_of_.contains(operand) && !defined.contains(operand)) from_before.insert(operand);
      }
      defined.insert(flow_.steps[i].result);
    }
    for (const Name name : from_before) {
      if (const Name last = current_.at(register_of_.at(name)); last != name) flow_.assign(name, Op::copy, {last});
    }
    jumps_.emplace_back(flow::Jump{flow_.steps.size(), 0, condition}, target);
    flow_.assign(Flow::nothing, Op::other, {});
  }

  void note_kind(const MachineInstruction& each) {
    KernelTraits& traits = flow_.traits;
    traits.has_barrier |= is_any(each.name, "BAR SYNCS");
    if (is_any(each.name, "LDS STS ATOMS LDSM STSM LDGSTS")) {
      traits.has_shared_memory = traits.shares_by_thread = true;  // For all that is known.
      traits.add_shared_array(0);
    }
    traits.uses_warps |= is_any(each.name, "SHFL VOTE MATCH REDUX") || each.name.ends_with("MMA");
    traits.prints |= each.opcode.starts_with("CALL.ABS");  // The listing does not say what it calls.
    if ((each.name.starts_with("ATOM") || each.name.starts_with("RED")) && (each.has("F32") || each.has("F64")))
      traits.atomic_float_bytes = each.has("F32") ? 4 : 8;
  }

  Name access(const MachineInstruction& each, std::size_t address_at) {
    Name address = value_of(each.operands[address_at]);
    if (is_any(each.name, "LDS STS ATOMS LDSM STSM")) address = Flow::shared_memory;
    // A surface's other coordinates are in the registers after the first.
    const std::vector<std::string> named = registers_in(each.operands[address_at]);
    for (int more = each.has("3D") ? 2 : int{each.has("2D")}; more > 0 && !named.empty(); --more)
      address = flow_.compute(
          Op::add, {address, value_of("R" + std::to_string(std::strtoull(&named[0][1], nullptr, 10) + more))});
    if (is_any(each.name, "LDL STL")) address = Flow::private_memory;
    const Op plain = address_at == 0 ? Op::store : Op::load;
    const bool is_atomic = each.name.starts_with("ATOM") || each.name.starts_with("RED");
    std::vector<Name> operands{address};
    if (address_at + 1 < each.operands.size()) operands.push_back(value_of(each.operands.back()));
    const Name value = flow_.compute(is_atomic ? Op::atomic : plain, std::move(operands));
    if (is_atomic && (each.has("F32") || each.has("F64"))) flow_.mark_last(each.has("F32") ? Bits::f32 : Bits::f64);
    return value;
  }

  // In a sum, a predicate is only a carry.
  Name result_with_predicates(const MachineInstruction& each) {
    std::vector<Name> values;
    std::vector<Name> predicates;
    for (const std::string& operand : std::span(each.operands).subspan(1)) {
      const bool is_predicate = operand.starts_with('P') || operand.starts_with("UP") || operand.starts_with('!');
      (is_predicate ? predicates : values).push_back(value_of(operand));
    }
    const Name result = arithmetic(each, std::move(values));
    if (!each.name.ends_with("SETP") && !each.name.ends_with("SEL") && !each.name.ends_with("PLOP3")) return result;
    predicates.push_back(result);
    return flow_.compute(Op::other, std::move(predicates));
  }

  Name arithmetic(const MachineInstruction& each, std::vector<Name> values) {
    const std::string name = each.name.substr(each.name.starts_with('U') ? 1 : 0);
    if (values.size() < 2) return flow_.compute(Op::other, values);
    if (name == "ISETP") return flow_.compute(each.has("EQ") || each.has("NE") ? Op::other : Op::compare, values);
    if (name == "IMAD") values = {flow_.compute(Op::multiply, {values[0], values[1]}), values.back()};
    if (!is_any(name, "IMAD IADD3 IADD VIADD LEA")) return flow_.compute(Op::other, values);
    Name sum = values.front();
    for (const Name value : std::span(values).subspan(1)) sum = flow_.compute(Op::add, {sum, value});
    return sum;
  }

  void lower(const MachineInstruction& each) {
    const auto address = std::ranges::find_if(each.operands, [](const std::string& operand) {
      return operand.starts_with('[') || operand.starts_with("desc[");
    });
    const bool is_access = address != each.operands.end();
    const Name value = is_access ? access(each, address - each.operands.begin())
                                 : flow_.compute(Op::copy, {result_with_predicates(each)});
    if (!is_access) flow_.mark_last(result_of(each));
    // A shuffle and an atomic name a predicate first.
    const bool is_second = (each.name == "SHFL" || each.name.starts_with("ATOM")) && each.operands[0].starts_with('P');
    const std::vector<std::string> targets = registers_in(each.operands[is_second && each.operands.size() > 1 ? 1 : 0]);
    if (address == each.operands.begin() || targets.size() != 1) return;
    const std::string& target = targets.front();
    const std::size_t digits = target.find_first_of("0123456789");
    const std::uint64_t pair = each.has("64") || each.has("WIDE") ? 2 : 1;
    for (std::uint64_t word = 0; word < (each.has("128") ? 4 : pair); ++word) {
      const bool is_constant = each.name.find("LDC") != std::string::npos;
      write(each, target.substr(0, digits) + std::to_string(std::strtoull(&target[digits], nullptr, 10) + word),
            is_constant ? flow_.compute(Op::other, {value_of(each.operands.back(), word)}) : value);
    }
  }

  unsigned architecture_;
  const std::vector<std::size_t>& offsets_;
  Flow flow_;
  std::map<std::string, Name> current_;
  std::map<Name, std::string> register_of_;
  std::map<std::uint64_t, std::size_t> step_at_;
  std::vector<std::pair<flow::Jump, std::uint64_t>> jumps_;
};

}  // namespace

std::optional<KernelTraits> traits_of_machine_code(const std::string& listing, unsigned architecture,
                                                   const std::vector<std::size_t>& offsets) {
  MachineReader reader(architecture, offsets);
  bool has_code = false;
  for (const std::string& line : split(listing, '\n')) {
    const auto instruction = sass::read_instruction(line);
    if (instruction) reader.read(*instruction);
    has_code |= instruction.has_value();
  }
  return has_code ? std::optional(reader.traits()) : std::nullopt;
}

}  // namespace warpsweep
