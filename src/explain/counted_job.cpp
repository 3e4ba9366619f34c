#include "explain/counted_job.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/digest.h"
#include "base/error.h"

namespace warpsweep {
namespace {

constexpr std::uint32_t log_capacity = 1U << 18U;
constexpr double wanted_line_records = 12'000;
constexpr double least_line_share = 0x1p-14;  // Of a large cache, that still leaves a dozen lines.

std::int64_t registers_of(const Job& job) {
  std::int64_t registers = 32;
  const std::set<std::string> launched = kernels_of(job);
  for (const CompiledKernel& kernel : job.program->kernels) {
    if (launched.contains(kernel.symbol)) registers = std::max(registers, kernel.registers.value_or(0));
  }
  return (registers + 7) / 8 * 8 - (registers > 248 ? 1 : 0);  // They are handed out in eights, up to 255.
}

Program program_of(std::string ptx) {
  return {.key = digest(ptx), .file_name = "instrumented.ptx", .text = std::move(ptx), .compiled_ending = ".ptx"};
}

Job job_with(Session& session, const Job& job, const Program& program, std::size_t findings_bytes) {
  Job copy{new_plan_id(), job.plan};
  try {
    copy.program = session.compiler.get(program);
  } catch (const NoDeviceError&) {
    copy.program = std::make_shared<CompiledProgram>(CompiledProgram{program.text});  // The driver assembles it.
  }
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

Counts run_counting(Session& session, const Job& copy, std::size_t blocks, const ptx::CountingHeader& header,
                    const std::vector<std::uint32_t>& chances) {
  std::string start(reinterpret_cast<const char*>(&header), sizeof header);
  start.append(reinterpret_cast<const char*>(chances.data()), chances.size() * sizeof(std::uint32_t));
  const std::string found = session.bench.run_instrumented(
      copy, {start, static_cast<std::int64_t>(ptx::log_offset(blocks)), sizeof(ptx::Record), header.capacity});
  Counts counts{.blocks = std::vector<ptx::BlockCount>(blocks),
                .header = items_in<ptx::CountingHeader>(found, 0, 1).at(0),
                .log = items_in<ptx::Record>(found, ptx::log_offset(blocks), header.capacity)};
  const auto slots = items_in<ptx::BlockCount>(found, ptx::counts_offset(blocks), ptx::counter_slots * blocks);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    counts.blocks[i % blocks].warps += slots[i].warps;
    counts.blocks[i % blocks].idle_lanes += slots[i].idle_lanes;
  }
  return counts;
}

std::uint32_t as_limit(double share) { return static_cast<std::uint32_t>(std::min(share * 0x1p32, 0x1p32 - 1)); }

}  // namespace

std::set<std::string> kernels_of(const Job& job) {
  std::set<std::string> kernels;
  for (const Launch* launch : job.plan.launches()) kernels.insert(launch->kernel);
  return kernels;
}

Instrumented::Instrumented(const Job& job)
    : listing(job.program->ptx, kernels_of(job)),
      sites(ptx::sites_of(listing)),
      counting(program_of(ptx::counting_copy(listing, sites, registers_of(job)))),
      stamping(program_of(ptx::stamping_copy(listing, registers_of(job)))) {}

// A first run counts the blocks, which tells how thinly a second one must sample.
Counts count_on_card(Session& session, const Job& job, const Instrumented& code) {
  const std::size_t blocks = code.listing.blocks;
  const Job copy = job_with(session, job, code.counting,
                            ptx::log_offset(blocks) + (log_capacity + ptx::spare_records) * sizeof(ptx::Record));
  Counts first = run_counting(session, copy, blocks, {}, {});
  if (std::ranges::all_of(first.blocks, [](const ptx::BlockCount& count) { return count.warps == 0; }))
    throw RowFailure(Status::fault, "the instrumented copy counted nothing");
  if (code.sites.empty()) return first;

  const double samples = std::clamp(256.0 / static_cast<double>(std::ranges::count_if(
                                                code.sites, [](const ptx::Site& site) { return !site.follows; })),
                                    8.0, 32.0);
  std::vector<std::uint32_t> chances(blocks);
  double sectors = 1;
  for (const ptx::Site& site : code.sites) {
    const auto warps = static_cast<double>(first.blocks[site.instruction->block].warps);
    std::uint32_t& chance = chances[site.instruction->block];
    chance =
        std::max(chance, as_limit((site.kind == ptx::Site::Kind::atomic ? 3 : 1) * samples / std::max(warps, 1.0)));
    if (site.may_be_global()) sectors += warps * std::max(site.bytes, 2U);
  }
  double share = std::clamp(wanted_line_records / sectors, least_line_share, 1.0);
  for (int tries = 1;; ++tries) {
    const ptx::CountingHeader header{0, log_capacity, as_limit(share),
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

Timeline stamp_on_card(Session& session, const Job& job, const Instrumented& code, double resident_warps) {
  constexpr std::size_t bytes = ptx::stamp_slots * sizeof(ptx::UnitStamps);
  const std::string found = session.bench.run_instrumented(job_with(session, job, code.stamping, bytes), {"", bytes});
  double longest_span = 1;
  double spans = 0;
  double longest_thread = 0;
  double threads = 1;
  double at_barriers = 0;
  for (const ptx::UnitStamps& unit : items_in<ptx::UnitStamps>(found, 0, ptx::stamp_slots)) {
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
