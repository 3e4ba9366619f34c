#include "ptx/builder.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "base/text.h"
#include "ptx/address_map.h"
#include "ptx/arithmetic.h"
#include "ptx/statement.h"

namespace warpsweep::ptx {
namespace {

// "%r12" is number 12 of the family "%r". A name without digits gets a number that no family reaches.
std::pair<std::string_view, std::uint64_t> stem_and_number(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return {stem, literal_bits(name.substr(stem.size())).value_or(low_bits(64))};
}

BlockIndex labelled_block(const Scope* scope, std::string_view label) {
  for (; scope; scope = scope->parent) {
    if (const auto found = scope->labels.find(label); found != scope->labels.end()) return found->second;
  }
  throw Untraceable(fmt::format("the label '{}' is missing", printable(label)));
}

// PTX that the driver made takes the offsets of groups and of threads in %envreg0 to 5, and the group counts in 6 to 8.
RegisterIndex special_register(std::string_view name) {
  if (name == "%laneid") return fixed::lane_id;
  if (name == "%lanemask_lt") return fixed::lower_lanes;
  const std::string_view stem = name.substr(0, name.size() - 1);
  if (stem == "%envreg" && name.back() >= '0' && name.back() <= '8') {
    return name.back() < '6' ? fixed::zero : fixed::group_count + (name.back() - '6');
  }
  if (name.back() < 'x' || name.back() > 'z') return fixed::unknown;
  const RegisterIndex axis = name.back() - 'x';
  if (stem == "%tid.") return fixed::thread_id + axis;
  if (stem == "%ntid.") return fixed::group_size + axis;
  if (stem == "%ctaid.") return fixed::group_id + axis;
  return stem == "%nctaid." ? fixed::group_count + axis : fixed::unknown;
}

}  // namespace

void Builder::open_scope(const Scope& parent) { scope_ = &scopes_.emplace_back(Scope{.parent = &parent}); }

void Builder::declare(const Variable& variable) {
  Symbol& symbol = symbols_.emplace_back(Symbol{.variable = variable, .is_passed = variable.space == Space::parameter});
  (variable.family_size > 0 ? scope_->families : scope_->symbols)[variable.name] = &symbol;
  constexpr std::uint64_t line_bytes = 128;
  const std::uint64_t alignment_bytes = std::max(variable.alignment_bytes, line_bytes);
  std::uint64_t& used_bytes = used_bytes_[variable.space];
  symbol.address = (used_bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes;
  used_bytes = symbol.address + variable.bytes;
  if (variable.space == Space::global) symbol.address += module_variables_address;
  if (variable.space == Space::shared && variable.bytes == 0) symbol.address = dynamic_shared_spacing_bytes;
}

void Builder::declare_kernel_parameter(const Variable& variable) {
  declare(variable);
  symbols_.back().is_passed = false;
  program_.parameters.push_back({symbols_.back().address, variable.bytes});
}

RegisterIndex Builder::constant(std::uint64_t value) {
  const auto [entry, is_new] = constants_.try_emplace(value, program_.register_count);
  if (is_new) temporary();
  return entry->second;
}

RegisterIndex Builder::register_of(Symbol& symbol, std::uint64_t key) {
  const auto [entry, is_new] = symbol.registers.try_emplace(key, program_.register_count);
  if (is_new) temporary();
  return entry->second;
}

Symbol* Builder::symbol(std::string_view name) const {
  const auto [stem, number] = stem_and_number(name);
  for (const Scope* scope = scope_; scope; scope = scope->parent) {
    if (const auto single = scope->symbols.find(name); single != scope->symbols.end()) return single->second;
    const auto family = scope->families.find(stem);
    if (family != scope->families.end() && number < family->second->variable.family_size) return family->second;
  }
  return nullptr;
}

std::optional<RegisterIndex> Builder::declared_register(std::string_view name) {
  Symbol* const found = symbol(name);
  if (!found || found->variable.space != Space::registers) return std::nullopt;
  return register_of(*found, stem_and_number(name).second);
}

RegisterIndex Builder::source(std::string_view name) {
  if (name.empty()) return fixed::zero;
  if (const auto declared = declared_register(name)) return *declared;
  if (const Symbol* found = symbol(name)) {
    return found->is_passed || found->variable.type.bits == 0 ? fixed::unknown : constant(found->address);
  }
  return name == "WARP_SZ" ? constant(warp_lanes) : special_register(name);
}

RegisterIndex Builder::source(Tokens operand) {
  const std::optional<Term> term = read_term(operand);
  if (!term) return fixed::unknown;
  if (term->name.empty()) return constant(term->number);
  if (term->number == 0) return source(term->name);
  const RegisterIndex sum = temporary();
  compute("add", {Type::Kind::unsigned_integer, 64}, sum, {source(term->name), constant(term->number)});
  return sum;
}

RegisterIndex Builder::destination(Tokens operand) {
  const std::string_view name = operand.size() == 1 ? operand.front() : "";
  if (name == "_") return temporary();
  if (const auto declared = declared_register(name)) return *declared;
  throw Untraceable(fmt::format("'{}' is not a register", printable(fmt::to_string(fmt::join(operand, "")))));
}

void Builder::emit(Step step) {
  step.guard = guard_;
  program_.blocks.back().steps.push_back(step);
}

void Builder::compute(std::string_view operation, Type type, RegisterIndex result,
                      std::initializer_list<RegisterIndex> inputs) {
  Step step{.kind = Step::Kind::compute,
            .destination = result,
            .type = type,
            .result_type = {type.kind, 64},
            .evaluate = integer_evaluator(operation)};
  std::ranges::copy(inputs, step.sources.begin());
  emit(step);
}

void Builder::forget(Tokens operand) {
  for (const std::string_view token : operand) {
    if (const auto declared = declared_register(token)) emit({.kind = Step::Kind::forget, .destination = *declared});
  }
}

void Builder::refuse(const std::string& reason) {
  emit({.kind = Step::Kind::refuse, .refusal = program_.refusals.size()});
  program_.refusals.push_back(reason);
}

void Builder::start_block() {
  program_.blocks.back().target = program_.blocks.size();
  program_.blocks.emplace_back();
}

void Builder::label(std::string_view name) {
  start_block();
  scope_->labels[name] = program_.exit();
}

void Builder::branch(std::string_view label) {
  program_.blocks.back().condition = guard_;
  jumps_.push_back({program_.exit(), scope_, label});
  start_block();
}

Program Builder::finish() {
  for (const Jump& jump : jumps_) program_.blocks[jump.from].target = labelled_block(jump.scope, jump.label);
  for (const auto& [value, index] : constants_) program_.constants.emplace_back(index, value);
  return std::move(program_);
}

}  // namespace warpsweep::ptx
