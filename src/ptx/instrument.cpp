#include "ptx/instrument.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "counting/findings.h"

namespace warpsweep::ptx {
namespace {

using counting::BlockCount;
using counting::golden_ratio_bits;

constexpr const char* own_registers = R"(
.reg .pred %ws_p, %ws_q, %ws_counts, %ws_sampled;
.reg .b32 %ws_a, %ws_b, %ws_mask, %ws_below, %ws_unit, %ws_limit, %ws_salt, %ws_request;
.reg .b64 %ws_base, %ws_slot, %ws_at, %ws_wide, %ws_start, %ws_waited;
)";

// All of a warp's active lanes call it, and it has no branch: lanes that part around an atomic may never rejoin. So
// those with nothing to log write to spare records behind the log.
// A lane whose neighbour has the same sector leaves the logging to it, unless the whole request is wanted.
constexpr const char* log_function = R"(
.global .align 8 .u64 ws_findings_address;
.func ws_log(.reg .b64 %base, .reg .b64 %at, .reg .b32 %tag, .reg .b32 %request, .reg .b32 %wanted) {{
.reg .pred %p, %q;
.reg .b32 %a, %b, %mask, %lane, %own, %low, %high;
.reg .b64 %to, %spare;
mov.u32 %lane, %laneid;
mov.b64 {{%low, %high}}, %at;
shr.u32 %a, %low, 5;
activemask.b32 %mask;
shfl.sync.up.b32 %b, %a, 1, 0, %mask;
setp.ne.u32 %q, %a, %b;
shl.b32 %a, %wanted, 1;
shr.u32 %a, %a, %lane;
and.b32 %a, %a, 1;
setp.eq.or.u32 %q, %a, 0, %q;
and.b32 %a, %tag, 32;
setp.ne.or.u32 %q, %a, 0, %q;
shr.u32 %a, %wanted, %lane;
and.b32 %a, %a, 1;
setp.ne.and.u32 %q, %a, 0, %q;
or.b32 %own, %tag, %lane;
ld.global.u32 %a, [%base+16];
mov.u32 %b, %smid;
setp.eq.u32 %p, %a, %b;
@%p or.b32 %own, %own, 64;
isspacep.shared %p, %at;
@%p or.b32 %own, %own, 128;
isspacep.local %p, %at;
@%p or.b32 %own, %own, 256;
ld.global.u32 %b, [%base+4];
add.u32 %lane, %lane, %b;
mad.wide.u32 %spare, %lane, 16, %base;
add.u64 %spare, %spare, {log};
selp.b64 %to, %base, %spare, %q;
atom.global.add.u32 %a, [%to], 1;
setp.lt.and.u32 %q, %a, %b, %q;
selp.b32 %a, %a, %lane, %q;
mad.wide.u32 %to, %a, 16, %base;
st.global.v4.u32 [%to+{log}], {{%low, %high, %own, %request}};
ret;
}}
)";

// `%ws_p` holds for the lanes that are to be logged.
constexpr const char* log_call = R"(
activemask.b32 %ws_mask;
vote.sync.ballot.b32 %ws_b, %ws_p, %ws_mask;
setp.ne.u32 %ws_p, %ws_b, 0;
selp.b32 %ws_a, {}, {}, %ws_sampled;
@%ws_p call ws_log, (%ws_base, %ws_at, %ws_a, %ws_request, %ws_b);
)";

constexpr const char* counting_prologue = R"(
mov.u32 %ws_below, %lanemask_lt;
mov.u32 %ws_unit, %smid;
ld.global.u32 %ws_a, [%ws_base+16];
setp.eq.u32 %ws_p, %ws_a, %ws_unit;
setp.eq.or.u32 %ws_counts, %ws_a, -1, %ws_p;
ld.global.v2.u32 {{%ws_a, %ws_b}}, [%ws_base+8];
selp.b32 %ws_limit, %ws_b, %ws_a, %ws_p;
and.b32 %ws_a, %ws_unit, {last_slot};
mad.wide.u32 %ws_slot, %ws_a, {slot_bytes}, %ws_base;
mov.u32 %ws_a, %warpid;
mad.lo.u32 %ws_a, %ws_unit, 64, %ws_a;
mul.lo.u32 %ws_salt, %ws_a, 0x85ebca6b;
mov.u32 %ws_a, %ctaid.x;
mov.u32 %ws_b, %ctaid.y;
or.b32 %ws_a, %ws_a, %ws_b;
mov.u32 %ws_b, %ctaid.z;
or.b32 %ws_a, %ws_a, %ws_b;
setp.eq.u32 %ws_p, %ws_a, 0;
@%ws_p st.global.u32 [%ws_base+20], %ws_unit;
)";

// For the other functions. Only a few threads store it, or all would queue for one address.
constexpr const char* sharing_of_the_address = R"(
ld.global.u64 %ws_wide, [ws_findings_address];
setp.ne.u64 %ws_p, %ws_wide, %ws_base;
@%ws_p st.global.u64 [ws_findings_address], %ws_base;
)";

constexpr const char* block_count = R"(
activemask.b32 %ws_mask;
and.b32 %ws_a, %ws_mask, %ws_below;
setp.eq.and.u32 %ws_p, %ws_a, 0, %ws_counts;
@%ws_p red.global.add.u64 [%ws_slot+{0}], 1;
setp.ne.and.u32 %ws_p, %ws_mask, -1, %ws_p;
not.b32 %ws_a, %ws_mask;
popc.b32 %ws_a, %ws_a;
cvt.u64.u32 %ws_wide, %ws_a;
@%ws_p red.global.add.u64 [%ws_slot+{1}], %ws_wide;
)";

// The lanes of a warp read the same clock, so they draw the same lot.
constexpr const char* block_lot = R"(
mov.u32 %ws_a, %clock;
add.u32 %ws_a, %ws_a, %ws_salt;
mul.lo.u32 %ws_request, %ws_a, {0};
ld.global.nc.u32 %ws_a, [%ws_base+{1}];
setp.lt.u32 %ws_sampled, %ws_request, %ws_a;
)";

// A warp runs on past a barrier until it touches memory, so it stores to the unused end of some unit's stamps.
constexpr const char* stamp_after_barrier = R"(
ld.param.u64 %ws_base, [ws_findings];
cvta.to.global.u64 %ws_base, %ws_base;
and.b32 %ws_a, %ws_b, 255;
mad.wide.u32 %ws_slot, %ws_a, 64, %ws_base;
st.global.u32 [%ws_slot+56], %ws_b;
mov.u32 %ws_a, %clock;
sub.u32 %ws_a, %ws_a, %ws_b;
mad.wide.u32 %ws_waited, %ws_a, 1, %ws_waited;
)";

constexpr const char* stamps_at_exit = R"(
activemask.b32 %ws_mask;
mov.u32 %ws_a, %lanemask_lt;
and.b32 %ws_a, %ws_a, %ws_mask;
setp.eq.u32 %ws_p, %ws_a, 0;
{0}
mov.u64 %ws_at, %clock64;
ld.param.u64 %ws_base, [ws_findings];
cvta.to.global.u64 %ws_base, %ws_base;
mov.u32 %ws_unit, %smid;
and.b32 %ws_unit, %ws_unit, {1};
mad.wide.u32 %ws_slot, %ws_unit, 64, %ws_base;
not.b64 %ws_wide, %ws_start;
@%ws_p red.global.max.u64 [%ws_slot], %ws_wide;
@%ws_p red.global.max.u64 [%ws_slot+8], %ws_at;
sub.u64 %ws_at, %ws_at, %ws_start;
@%ws_p red.global.max.u64 [%ws_slot+16], %ws_at;
popc.b32 %ws_a, %ws_mask;
cvt.u64.u32 %ws_wide, %ws_a;
mul.lo.u64 %ws_at, %ws_at, %ws_wide;
@%ws_p red.global.add.u64 [%ws_slot+24], %ws_at;
mul.lo.u64 %ws_at, %ws_waited, %ws_wide;
setp.ne.and.u64 %ws_p, %ws_at, 0, %ws_p;
@%ws_p red.global.add.u64 [%ws_slot+32], %ws_at;
)";

class Edits {
 public:
  // Kernels that are not listed lose their bodies, which saves their compile.
  Edits(const Listing& listing, std::int64_t registers) : listing_(listing) {
    for (const Function& function : listing.outline.functions) {
      if (!function.is_kernel || function.body.empty()) continue;
      if (!listing.lists(function)) {
        insert(start_of(function), "ret;");
        cuts_[start_of(function)] = listing.offset_of(function.body.back()) + function.body.back().size();
        continue;
      }
      const std::size_t close = listing.text.find(')', listing.offset_of(function.name));
      // OpenCL takes a buffer only for a parameter that is marked as a pointer.
      insert(close, fmt::format("{}\n.param .u64 .ptr .global .align 16 ws_findings\n",
                                function.parameters.empty() ? "" : ","));
      const auto limits_registers = [](std::string_view word) {
        return word == ".maxntid" || word == ".reqntid" || word == ".maxnreg";
      };
      if (std::ranges::none_of(function.directives, limits_registers))
        insert(close + 1, fmt::format(" .maxnreg {} ", registers));
    }
  }

  // Just inside its brace.
  std::size_t start_of(const Function& function) const { return listing_.offset_of(*(function.body.data() - 1)) + 1; }
  void insert(std::size_t offset, const std::string& code) { insertions_[offset] += code; }

  std::string applied() const {
    std::string edited;
    std::size_t copied = 0;
    for (const auto& [offset, code] : insertions_) {
      edited.append(listing_.text, copied, offset - copied).append(code);
      copied = cuts_.contains(offset) ? cuts_.at(offset) : offset;
    }
    return edited.append(listing_.text, copied);
  }

 private:
  const Listing& listing_;
  std::map<std::size_t, std::string> insertions_;
  std::map<std::size_t, std::size_t> cuts_;
};

std::string under_guard(const Statement& statement) {
  if (statement.guard.empty()) return "";
  return fmt::format("and.pred %ws_p, %ws_p, {}{};\n", statement.is_guard_negated ? "!" : "", statement.guard);
}

std::string address_code(const Site& site) {
  const std::string_view base = site.base.empty() ? "0" : std::string_view(site.base);
  std::string code =
      fmt::format("\n{} %ws_at, {};\nadd.s64 %ws_at, %ws_at, {};\n",
                  site.address_bits == 32 ? "cvt.u64.u32" : "mov.u64", base, static_cast<std::int64_t>(site.offset));
  if (site.rows == 0) return code;
  // Each lane stands for a piece of one row.
  return code + fmt::format(
                    "mov.u32 %ws_a, %laneid;\nrem.u32 %ws_b, %ws_a, {0};\nmul.lo.u32 %ws_b, %ws_b, {1};\n"
                    "mul.lo.u32 %ws_b, %ws_b, {2};\nshr.u32 %ws_b, %ws_b, 3;\ndiv.u32 %ws_a, %ws_a, {0};\n"
                    "mad.lo.u32 %ws_b, %ws_a, {3}, %ws_b;\nmad.wide.u32 %ws_at, %ws_b, 1, %ws_at;\n",
                    site.rows, site.stride, site.element_bits, site.bytes);
}

std::string logging_code(const Site& site, std::size_t number) {
  std::string code = address_code(site);
  code += site.may_be_global()
              ? fmt::format(
                    "shr.u64 %ws_wide, %ws_at, 7;\ncvt.u32.u64 %ws_a, %ws_wide;\nmul.lo.u32 %ws_a, %ws_a, {};\n"
                    "setp.lt.or.u32 %ws_p, %ws_a, %ws_limit, %ws_sampled;\n",
                    golden_ratio_bits)
              : "mov.pred %ws_p, %ws_sampled;\n";
  if (site.space == Space::generic)
    code += "isspacep.global %ws_q, %ws_at;\nor.pred %ws_q, %ws_q, %ws_sampled;\nand.pred %ws_p, %ws_p, %ws_q;\n";
  return code + under_guard(*site.instruction) +
         fmt::format(log_call, number << counting::site_shift | counting::sampled_bit, number << counting::site_shift);
}

}  // namespace

std::string counting_copy(const Listing& listing, const std::vector<Site>& sites, std::int64_t registers) {
  constexpr std::int64_t registers_of_any_shape = 64;
  Edits edits(listing, std::max(registers, registers_of_any_shape));
  edits.insert(listing.text.find('\n', listing.text.find("\n.address_size") + 1),
               fmt::format(log_function, fmt::arg("log", counting::log_offset(listing.blocks))));
  const auto& functions = listing.outline.functions;
  const bool has_calls =
      std::ranges::any_of(functions, [&](const Function& each) { return !each.is_kernel && listing.lists(each); });
  for (const Function& function : functions) {
    if (!listing.lists(function)) continue;
    edits.insert(
        edits.start_of(function),
        fmt::format("{}{}{}{}", own_registers,
                    function.is_kernel ? "ld.param.u64 %ws_base, [ws_findings];\ncvta.to.global.u64 %ws_base, %ws_base;"
                                       : "ld.global.u64 %ws_base, [ws_findings_address];",
                    function.is_kernel && has_calls ? sharing_of_the_address : "",
                    fmt::format(counting_prologue, fmt::arg("last_slot", counting::counter_slots - 1),
                                fmt::arg("slot_bytes", listing.blocks * sizeof(BlockCount)))));
  }
  std::set<std::size_t> accessing;
  for (const Site& site : sites) accessing.insert(site.instruction->block);
  std::size_t block = 0;
  for (const Instruction& instruction : listing.instructions) {
    if (instruction.block < block) continue;
    const std::size_t counter = counting::counts_offset(listing.blocks) + block * sizeof(BlockCount);
    edits.insert(instruction.offset, fmt::format(block_count, counter, counter + 8));
    if (accessing.contains(block))
      edits.insert(instruction.offset,
                   fmt::format(block_lot, golden_ratio_bits, sizeof(counting::CountingHeader) + 4 * block));
    ++block;
  }
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (!sites[i].follows) edits.insert(sites[i].instruction->offset, logging_code(sites[i], i));
  }
  return edits.applied();
}

std::string stamping_copy(const Listing& listing, std::int64_t registers) {
  Edits edits(listing, registers);
  for (const Function& function : listing.outline.functions) {
    if (!function.is_kernel || !listing.lists(function)) continue;
    const std::size_t start = edits.start_of(function);
    edits.insert(start, std::string(own_registers) + "mov.u64 %ws_start, %clock64;\nmov.u64 %ws_waited, 0;\n");
    for (const Instruction& instruction : listing.instructions) {
      if (instruction.offset < start || instruction.offset > listing.offset_of(function.body.back())) continue;
      if (instruction.name == "ret" || instruction.name == "exit")
        edits.insert(instruction.offset,
                     fmt::format(stamps_at_exit, under_guard(instruction), counting::stamp_slots - 1));
      if (!is_barrier(instruction)) continue;
      edits.insert(instruction.offset, "mov.u32 %ws_b, %clock;\n");
      edits.insert(listing.text.find(';', instruction.offset) + 1, stamp_after_barrier);
    }
  }
  return edits.applied();
}

}  // namespace warpsweep::ptx
