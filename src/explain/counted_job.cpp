#include "explain/counted_job.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace warpsweep {
namespace {

constexpr std::uint32_t log_capacity = 1U << 18U;
constexpr double wanted_line_records = 12'000;
constexpr double least_line_share = 0x1p-14;  // Of a large cache, that still leaves a dozen lines.

Job job_with(Session& session, const Job& job, const InstrumentedCopy& program, std::size_t findings_bytes) {
  Job copy{new_plan_id(), job.plan, program.compiled(session.compiler)};
  copy.plan.program_key = program.key;
  // Copies share one allocation, unless their sizes differ greatly.
  const auto bytes = static_cast<std::int64_t>(std::bit_ceil(findings_bytes));
  copy.plan.buffers.push_back(
      {.name = "ws findings", .type = {Scalar::u32}, .width = bytes / 4, .pitch_bytes = bytes, .role = Role::scratch});
  for (Step& step : copy.plan.steps) {
    if (auto* launch = std::get_if<Launch>(&step))
      launch->arguments.push_back({.kind = Argument::Kind::buffer, .buffer = job.plan.buffers.size()});
  }
  return copy;
}

template <class Item>
std::vector<Item> items_in(const std::string& bytes, std::size_t offset, std::size_t most) {
  std::vector<Item> items(std::min(most, (bytes.size() - std::min(offset, bytes.size())) / sizeof(Item)));
  if (!items.empty()) std::memcpy(items.data(), &bytes[offset], items.size() * sizeof(Item));
  return items;
}

Counts run_counting(Session& session, const Job& copy, std::size_t blocks, const counting::CountingHeader& header,
                    const std::vector<std::uint32_t>& chances) {
  std::string start(reinterpret_cast<const char*>(&header), sizeof header);
  start.append(reinterpret_cast<const char*>(chances.data()), chances.size() * sizeof(std::uint32_t));
  const std::string found = session.kernel_bench().run_instrumented(
      copy,
      {start, static_cast<std::int64_t>(counting::log_offset(blocks)), sizeof(counting::Record), header.capacity});
  Counts counts{.blocks = std::vector<counting::BlockCount>(blocks),
                .header = items_in<counting::CountingHeader>(found, 0, 1).at(0),
                .log = items_in<counting::Record>(found, counting::log_offset(blocks), header.capacity)};
  const auto slots =
      items_in<counting::BlockCount>(found, counting::counts_offset(blocks), counting::counter_slots * blocks);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    counts.blocks[i % blocks].warps += slots[i].warps;
    counts.blocks[i % blocks].idle_lanes += slots[i].idle_lanes;
  }
  return counts;
}

std::uint32_t as_limit(double share) { return static_cast<std::uint32_t>(std::min(share * 0x1p32, 0x1p32 - 1)); }

// A copy of machine code that went wrong on this chip must not pass for evidence.
void require_all_threads(const Job& job, const counting::Code& code, const Counts& counts) {
  double counted = 0;
  for (std::size_t i = 0; i < code.operations.size(); ++i) {
    if (i > 0 && code.operations[i].place.kernel == code.operations[i - 1].place.kernel) continue;
    const counting::BlockCount& entry = counts.blocks[code.operations[i].block];
    counted += 32 * static_cast<double>(entry.warps) - static_cast<double>(entry.idle_lanes);
  }
  double launched = 0;
  for (const Launch* launch : job.plan.launches())
    launched += static_cast<double>(launch->groups.total()) * static_cast<double>(launch->work_group.total());
  if (counted != launched)
    throw RowFailure(Status::fault, "the instrumented copy did not count the threads that were launched");
}

// Many kernels have calls that never run, as for a failed assertion.
void require_no_calls(const counting::Code& code, const Counts& counts) {
  for (const counting::Operation& operation : code.operations) {
    if (operation.role == counting::Operation::Role::unseen_call && counts.blocks[operation.block].warps > 0)
      throw RowFailure(Status::skipped, "it has no PTX, and its machine code calls a function that was compiled apart");
  }
}

}  // namespace

// A first run counts the blocks, which tells how thinly a second one must sample.
Counts count_on_card(Session& session, const Job& job, const Instrumented& instrumented) {
  const counting::Code& code = instrumented.code;
  const std::size_t blocks = code.blocks;
  const Job copy =
      job_with(session, job, instrumented.counting,
               counting::log_offset(blocks) + (log_capacity + counting::spare_records) * sizeof(counting::Record));
  Counts first = run_counting(session, copy, blocks, {}, {});
  if (std::ranges::all_of(first.blocks, [](const counting::BlockCount& count) { return count.warps == 0; }))
    throw RowFailure(Status::fault, "the instrumented copy counted nothing");
  if (instrumented.basis == Basis::traced) require_all_threads(job, code, first);
  require_no_calls(code, first);
  if (code.sites.empty()) return first;

  const double samples = std::clamp(256.0 / static_cast<double>(std::ranges::count_if(
                                                code.sites, [](const counting::Site& site) { return !site.follows; })),
                                    8.0, 32.0);
  std::vector<std::uint32_t> chances(blocks);
  double sectors = 1;
  for (const counting::Site& site : code.sites) {
    const auto warps = static_cast<double>(first.blocks[site.block].warps);
    std::uint32_t& chance = chances[site.block];
    chance = std::max(chance,
                      as_limit((site.kind == counting::Site::Kind::atomic ? 3 : 1) * samples / std::max(warps, 1.0)));
    if (site.may_be_global()) sectors += warps * std::max(site.bytes, 2U);
  }
  double share = std::clamp(wanted_line_records / sectors, least_line_share, 1.0);
  for (int tries = 1;; ++tries) {
    const counting::CountingHeader header{0, log_capacity, as_limit(share),
                                          as_limit(share * static_cast<double>(session.device.units) / 2),
                                          first.header.first_groups_unit};
    Counts counts = run_counting(session, copy, blocks, header, chances);
    if (counts.header.logged <= log_capacity || tries == 3) {
      counts.watched_blocks = std::exchange(counts.blocks, std::move(first.blocks));
      return counts;
    }
    share *= 0.25 * log_capacity / counts.header.logged;
  }
}

Timeline stamp_on_card(Session& session, const Job& job, const Instrumented& instrumented, double resident_warps) {
  constexpr std::size_t bytes = counting::stamp_slots * sizeof(counting::UnitStamps);
  const std::string found =
      session.kernel_bench().run_instrumented(job_with(session, job, instrumented.stamping, bytes), {"", bytes});
  double longest_span = 1;
  double spans = 0;
  double longest_thread = 0;
  double threads = 1;
  double at_barriers = 0;
  for (const counting::UnitStamps& unit : items_in<counting::UnitStamps>(found, 0, counting::stamp_slots)) {
    if (unit.end == 0) continue;
    const auto span = static_cast<double>(unit.end - ~unit.inverted_start);
    longest_span = std::max(longest_span, span);
    spans += span;
    longest_thread = std::max(longest_thread, static_cast<double>(unit.longest_thread));
    threads += static_cast<double>(unit.all_threads);
    at_barriers += static_cast<double>(unit.at_barriers);
  }
  const double room = longest_span * static_cast<double>(session.device.units);
  return {spans / room, threads / (room * std::max(resident_warps, 1.0) * 32), longest_thread / longest_span,
          at_barriers / threads};
}

}  // namespace warpsweep
