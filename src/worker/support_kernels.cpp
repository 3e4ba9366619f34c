#include "worker/support_kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace warpsweep {
namespace {

constexpr std::int64_t stretch = 4096;                         // As in the kernels.
constexpr std::int64_t slab_scalars = std::int64_t{1} << 30U;  // Within one launch, indexes have 32 bits.
using Findings = std::array<std::uint32_t, 3>;                 // A count, the first index, and a sink.

template <class Number>
DeviceArgument number_argument(auto number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(static_cast<Number>(number));
  return {.bytes = {bytes.begin(), bytes.end()}};
}
DeviceArgument u32(auto number) { return number_argument<std::uint32_t>(number); }
DeviceArgument u64(auto number) { return number_argument<std::uint64_t>(number); }

std::vector<DeviceArgument> fill_arguments(const Region& region, const Fill& fill, std::uint64_t seed, bool checks) {
  return {u32(fill.kind), u64(fill.first_bits), u64(fill.last_bits), u64(seed), u64(region.scalars), u32(checks)};
}

// Twice the cache, since no cache evicts in strict order. GPUs of other vendors state a level far below their last.
std::int64_t eviction_bytes(const DeviceInfo& device) {
  const bool is_known = device.cache_bytes > 0 && (!device.is_gpu || device.vendor == Vendor::nvidia);
  const std::int64_t wanted = std::max(2 * device.cache_bytes, is_known ? 0 : std::int64_t{512} << 20U);
  return round_up(std::min({wanted, device.memory_bytes / 8, device.max_buffer_bytes / 2}), 16 * stretch);
}

}  // namespace

std::int64_t Region::offset_of(std::int64_t index) const {
  if (pitch_bytes == 0) return offset_bytes + index * bytes_of(scalar);
  return offset_bytes + index / row_scalars * pitch_bytes + index % row_scalars * bytes_of(scalar);
}

SupportKernels::SupportKernels(Device& device, DeviceInfo info, const std::string& binary, std::int64_t threads)
    : device_(device),
      info_(std::move(info)),
      threads_(info_.is_gpu ? threads : 1),
      module_(device.load(binary)),
      findings_(device.allocate(sizeof(Findings), Space::global)) {
  clear_findings();
}

void SupportKernels::clear_findings() {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Findings)>>(Findings{0, UINT32_MAX, 0});
  device_.write(*findings_, 0, {bytes.data(), bytes.size()});
}

Findings SupportKernels::read_findings() {
  std::array<char, sizeof(Findings)> bytes{};
  device_.read(*findings_, 0, bytes);
  return std::bit_cast<Findings>(bytes);
}

void SupportKernels::launch_over(const std::string& kernel, std::int64_t count, std::vector<DeviceArgument> arguments) {
  device_.launch({module_.get(), kernel, {{threads_, 1, 1}}, {{ceil_div(count, stretch), 1, 1}}, std::move(arguments)});
}

std::optional<Difference> SupportKernels::sweep(const std::string& kernel, const Region& region,
                                                const std::vector<DeviceArgument>& rest, bool checks) {
  std::optional<Difference> difference;
  for (std::int64_t start = 0; start < region.scalars; start += slab_scalars) {
    const std::int64_t count = std::min(slab_scalars, region.scalars - start);
    std::vector<DeviceArgument> arguments{{.memory = region.memory},
                                          u64(region.offset_bytes),
                                          u64(region.pitch_bytes),
                                          u64(region.row_scalars),
                                          u64(start),
                                          u32(count),
                                          u32(region.scalar),
                                          {.memory = findings_.get()}};
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    launch_over(kernel, count, std::move(arguments));
    if (!checks) continue;
    const Findings findings = read_findings();
    if (findings[0] == 0) continue;
    if (!difference) difference = Difference{0, start + findings[1]};
    difference->count += findings[0];
    clear_findings();
  }
  return difference;
}

void SupportKernels::fill(const Region& region, const Fill& fill, std::uint64_t seed) {
  sweep("ws_fill", region, fill_arguments(region, fill, seed, false), false);
}

std::optional<Difference> SupportKernels::compare_with_fill(const Region& region, const Fill& fill,
                                                            std::uint64_t seed) {
  return sweep("ws_fill", region, fill_arguments(region, fill, seed, true), true);
}

std::optional<Difference> SupportKernels::compare(const Region& actual, const Region& expected, double rtol,
                                                  double atol) {
  const auto bits = [&](double number) {
    return actual.scalar == Scalar::f64 ? u64(std::bit_cast<std::uint64_t>(number))
                                        : u64(std::bit_cast<std::uint32_t>(static_cast<float>(number)));
  };
  Region common = actual;
  common.scalars = std::min(actual.scalars, expected.scalars);
  return sweep("ws_compare", common,
               {{.memory = expected.memory},
                u64(expected.offset_bytes),
                u64(expected.pitch_bytes),
                u64(expected.row_scalars),
                bits(rtol),
                bits(atol)},
               true);
}

void SupportKernels::evict_cache() {
  const std::int64_t bytes = eviction_bytes(info_);
  if (!eviction_data_) {
    eviction_data_ = device_.allocate(bytes, Space::global);
    fill({eviction_data_.get(), Scalar::u64, 0, bytes / 8}, {Fill::Kind::random, 0, UINT64_MAX}, 1);
  }
  launch_over("ws_evict", bytes / 16, {{.memory = eviction_data_.get()}, u32(bytes / 16), {.memory = findings_.get()}});
}

CardState SupportKernels::watch_card(std::uint32_t duration_us) {
  device_.launch({.module = module_.get(),
                  .kernel = "ws_watch",
                  .arguments = {{.memory = findings_.get()}, u32(duration_us * 1000)}});
  const auto [cycles, own_ns, lost_ns] = read_findings();
  clear_findings();
  return {1000.0 * cycles / std::max(own_ns, 1U), lost_ns / std::max(static_cast<double>(own_ns) + lost_ns, 1.0)};
}

std::uint64_t SupportKernels::read_bits(const Region& region, std::int64_t index) {
  return read_bits(region, index, 1).front();
}

std::vector<std::uint64_t> SupportKernels::read_bits(const Region& region, std::int64_t first, std::int64_t count) {
  const std::int64_t start = region.offset_of(first);
  std::string bytes(region.offset_of(first + count - 1) + bytes_of(region.scalar) - start, '\0');
  device_.read(*region.memory, start, bytes);
  std::vector<std::uint64_t> values(count);
  for (std::int64_t i = 0; i < count; ++i)
    std::memcpy(&values[i], &bytes[region.offset_of(first + i) - start], bytes_of(region.scalar));
  return values;
}

}  // namespace warpsweep
