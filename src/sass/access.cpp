#include "sass/access.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "sass/assembler.h"
#include "sass/pipes.h"

namespace warpsweep::sass {
namespace {

using counting::Space;
using Kind = counting::Site::Kind;

struct AccessName {
  const char* names;
  Kind kind;
  Space space;
};

constexpr std::array<AccessName, 12> access_names{{{"LDG LDGSTS", Kind::load, Space::global},
                                                   {"STG", Kind::store, Space::global},
                                                   {"ATOMG RED REDG", Kind::atomic, Space::global},
                                                   {"LD", Kind::load, Space::generic},
                                                   {"ST", Kind::store, Space::generic},
                                                   {"ATOM", Kind::atomic, Space::generic},
                                                   {"LDS LDSM", Kind::load, Space::shared},
                                                   {"STS STSM", Kind::store, Space::shared},
                                                   {"ATOMS", Kind::atomic, Space::shared},
                                                   {"LDL", Kind::load, Space::local},
                                                   {"STL", Kind::store, Space::local},
                                                   {"LDC", Kind::load, Space::constant}}};

// From the operand's last pair of brackets.
std::optional<Address> address_in(const std::string& operand, bool is_wide) {
  const std::size_t open = operand.rfind('[');
  Address address{.is_wide = is_wide};
  for (const std::string& term : split(operand.substr(open + 1, operand.rfind(']') - open - 1), '+')) {
    const std::vector<std::string> named = registers_in(term);
    if (term.starts_with("0x") || term.starts_with("-0x")) {
      address.offset = std::strtoll(term.c_str(), nullptr, 16);
    } else if (term.starts_with("RZ") || term.starts_with("URZ")) {
      continue;
    } else if (named.size() != 1 || !term.starts_with(named.front())) {
      return std::nullopt;
    } else if (term.starts_with('U')) {
      address.uniform = number_of(term);
    } else {
      address.own = number_of(term);
      address.is_own_wide = is_wide && !term.ends_with(".U32");
      if (const std::size_t at = term.find(".X"); at != std::string::npos)
        address.scale = std::strtoul(&term[at + 2], nullptr, 10);
    }
  }
  return address;
}

unsigned bytes_of(const Instruction& instruction) {
  if (instruction.is("LDSM STSM")) return 16;
  if (instruction.has("U8") || instruction.has("S8")) return 1;
  return instruction.has("U16") || instruction.has("S16") ? 2 : 4 * words_of(instruction);
}

}  // namespace

std::optional<Access> access_of(const Instruction& instruction) {
  const auto* const name =
      std::ranges::find_if(access_names, [&](const AccessName& each) { return instruction.is(each.names); });
  const auto backwards = instruction.operands | std::views::reverse;
  const auto last = std::ranges::find_if(backwards, [](const std::string& each) { return each.ends_with(']'); });
  if (name == access_names.end() || last == backwards.end()) return std::nullopt;
  const std::optional<Address> address = address_in(*last, instruction.has("E"));
  if (!address || (name->space == Space::constant && !address->own)) return std::nullopt;

  const bool has_condition =
      instruction.is("LDG LDGSTS") && last != backwards.begin() && !registers_in(backwards.front()).empty();
  // An atomic on floats in shared memory is a loop here, whose turns are counted.
  return Access{{.kind = name->kind,
                 .space = name->space,
                 .offset = static_cast<std::uint64_t>(address->offset),
                 .has_fixed_address = name->space == Space::local && address->own == stack_pointer.number,
                 .bytes = bytes_of(instruction),
                 .lanes = instruction.is("LDSM STSM") ? 8 * words_of(instruction) : 32,
                 .skips_l1 = name->kind != Kind::load || instruction.has("BYPASS") || instruction.has("GPU") ||
                             (instruction.has("STRONG") && instruction.has("SYS")),
                 .is_on_floats = instruction.has("RN"),
                 .adds_one = instruction.has("POPC"),
                 .compares = instruction.has("CAS"),
                 .has_result = !instruction.is("RED REDG")},
                *address,
                has_condition ? backwards.front() : ""};
}

}  // namespace warpsweep::sass
