#include "ptx/sites.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <tuple>

namespace warpsweep::ptx {
namespace {

std::optional<Term> address_in(Tokens operand) {
  return operand.size() > 2 && operand.front() == "[" ? read_term(operand.subspan(1, operand.size() - 2))
                                                      : std::nullopt;
}

void describe_fragment(Site& site, const Statement& statement) {
  const auto [m, n, k] = matrix_shape_of(statement);
  unsigned rows = statement.has("b") ? k : m;
  unsigned columns = statement.has("a") ? k : n;
  if (statement.has("col")) std::swap(rows, columns);
  site.is_fragment = true;
  site.may_merge = false;
  site.rows = std::clamp(rows, 1U, 32U);
  site.element_bits = std::max(statement.last_type.bits, 4U);
  site.bytes = std::max(rows * columns * site.element_bits / 256, 1U);
  site.stride = statement.operand(2).empty() ? std::to_string(columns) : std::string(statement.operand(2).front());
}

// Null where the access is to a parameter, or its address cannot be read.
Site* add_site(std::vector<Site>& sites, const Instruction& instruction, Site::Kind kind, std::size_t operand) {
  const std::optional<Term> address = address_in(instruction.operand(operand));
  if (!address || instruction.space == Space::parameter) return nullptr;
  const bool skips_l1 =
      kind != Site::Kind::load || std::ranges::any_of(std::array{"cg", "cv", "volatile", "gpu", "sys"},
                                                      [&](const char* word) { return instruction.has(word); });
  const bool is_atomic = kind == Site::Kind::atomic;
  return &sites.emplace_back(
      Site{{.block = instruction.block,
            .kind = kind,
            .space = instruction.space,
            .base = std::string(address->name),
            .offset = address->number,
            .has_fixed_address = instruction.address_bits == 0,
            .bytes = std::max(instruction.vector_length * instruction.last_type.bits / 8, 1U),
            .skips_l1 = skips_l1,
            .may_merge = instruction.space == Space::shared && !is_atomic && !instruction.has("volatile"),
            .is_on_floats = instruction.last_type.is_float(),
            .adds_one = is_atomic && instruction.has("add") && Cursor(instruction.operands.back()).peek() == "1",
            .compares = instruction.has("cas"),
            .has_result = instruction.name != "red"},
           &instruction,
           instruction.address_bits});
}

// Eight lanes give the rows of each matrix.
void describe_matrices(Site& site, const Statement& statement) {
  site.bytes = 16;
  if (statement.has("x1")) site.lanes = 8;
  if (statement.has("x2")) site.lanes = 16;
}

void add_sites(std::vector<Site>& sites, const Instruction& instruction) {
  using Kind = Site::Kind;
  const std::string_view name = instruction.name;
  const auto add = [&](Kind kind, std::size_t operand) { return add_site(sites, instruction, kind, operand); };
  if (name == "ld" || name == "ldu") add(Kind::load, 1);
  if (name == "st") add(Kind::store, 0);
  if (name == "atom" || name == "red") add(Kind::atomic, name == "atom" ? 1 : 0);
  if (name == "ldmatrix" || name == "stmatrix") {
    if (Site* site = name == "ldmatrix" ? add(Kind::load, 1) : add(Kind::store, 0))
      describe_matrices(*site, instruction);
  }
  if (name == "wmma" && !instruction.has("mma")) {
    if (Site* site = instruction.has("load") ? add(Kind::load, 1) : add(Kind::store, 0))
      describe_fragment(*site, instruction);
  }
  if (name == "cp" && (instruction.has("ca") || instruction.has("cg"))) {
    if (Site* site = add(Kind::load, 1)) site->bytes = literal_bits(Cursor(instruction.operand(2)).peek()).value_or(16);
  }
}

}  // namespace

std::array<unsigned, 3> matrix_shape_of(const Statement& statement) {
  std::array<unsigned, 3> shape{};
  const std::string opcode(statement.opcode);
  for (std::size_t at = opcode.find(".m"); at != std::string::npos; at = opcode.find(".m", at + 1)) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count of fields tells.
    if (std::sscanf(&opcode[at], ".m%4un%4uk%4u", shape.data(), &shape[1], &shape[2]) == 3) return shape;
  }
  return {};
}

std::vector<Site> sites_of(const Listing& listing) {
  std::vector<Site> sites;
  for (const Instruction& instruction : listing.instructions) add_sites(sites, instruction);
  std::map<std::tuple<std::size_t, Space, std::string_view>, std::size_t> leaders;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    Site& site = sites[i];
    site.operation = site.instruction - listing.instructions.data();
    if (site.may_be_global() || site.rows > 0 || !site.instruction->guard.empty()) continue;
    const auto [leader, is_new] = leaders.try_emplace({site.block, site.space, site.base}, i);
    if (!is_new) site.follows = leader->second;
  }
  return sites;
}

}  // namespace warpsweep::ptx
