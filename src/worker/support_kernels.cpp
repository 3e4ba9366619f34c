#include "worker/support_kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <set>

#include "backends/table.h"

namespace warpsweep {
namespace {

constexpr std::int64_t stretch = 4096;  // As in the kernels.
using Counters = std::array<std::uint32_t, 4>;

template <class Number>
DeviceArgument number_argument(auto number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(static_cast<Number>(number));
  return {.bytes = {bytes.begin(), bytes.end()}};
}
DeviceArgument u32(auto number) { return number_argument<std::uint32_t>(number); }
DeviceArgument u64(auto number) { return number_argument<std::uint64_t>(number); }

DeviceArgument f32(double number) { return number_argument<float>(std::min<double>(number, FLT_MAX)); }

// A double for doubles, and otherwise a float.
DeviceArgument real_bits(Scalar scalar, double number) {
  return scalar == Scalar::f64
             ? u64(std::bit_cast<std::uint64_t>(number))
             : u64(std::bit_cast<std::uint32_t>(static_cast<float>(std::min<double>(number, FLT_MAX))));
}

std::vector<DeviceArgument> region_arguments(const Region& region) {
  return {{.memory = region.memory}, u64(region.offset_bytes), u64(region.pitch_bytes), u64(region.row_scalars)};
}

std::vector<DeviceArgument> fill_arguments(const Region& region, const Fill& fill, std::uint64_t seed, bool checks) {
  return {u32(fill.kind), u64(fill.first_bits), u64(fill.last_bits), u64(seed), u64(region.scalars), u32(checks)};
}

// Twice the cache, since no cache evicts in strict order. GPUs of other vendors state a level far below their last.
std::int64_t eviction_bytes(const DeviceInfo& device) {
  const bool is_known = device.cache_bytes > 0 && (!device.is_gpu || device.vendor == Vendor::nvidia);
  const std::int64_t wanted = std::max(2 * device.cache_bytes, is_known ? 0 : std::int64_t{512} << 20U);
  return round_up(std::min({wanted, device.memory_bytes / 8, device.max_buffer_bytes / 2}), 16 * stretch);
}

// A shader takes its buffers, and then all its values in one block.
std::vector<DeviceArgument> with_values_in_a_block(std::vector<DeviceArgument> arguments) {
  std::string block;
  for (const DeviceArgument& argument : arguments) {
    if (!argument.memory) block.resize(round_up(std::ssize(block), std::ssize(argument.bytes)));
    block += argument.bytes;
  }
  std::erase_if(arguments, [](const DeviceArgument& argument) { return !argument.memory; });
  arguments.push_back({.bytes = block});
  return arguments;
}

}  // namespace

std::int64_t Region::offset_of(std::int64_t index) const {
  if (pitch_bytes == 0) return offset_bytes + index * bytes_of(scalar);
  return offset_bytes + index / row_scalars * pitch_bytes + index % row_scalars * bytes_of(scalar);
}

SupportKernels::SupportKernels(Device& device, DeviceInfo info, std::vector<CompiledProgram> parts,
                               std::int64_t threads)
    : device_(device),
      info_(std::move(info)),
      threads_(info_.is_gpu ? threads : 1),
      parts_(std::move(parts)),
      modules_(parts_.size()),
      findings_(device.allocate(sizeof(Counters), Space::global)) {
  if (const auto& kernels = parts_.front().kernels; !kernels.empty() && kernels.front().required_work_group) {
    threads_ = kernels.front().required_work_group.value_or(Shape{})[0];
    are_shaders_ = true;
  }
  module_of("ws_fill");
  clear_findings();
}

Module& SupportKernels::module_of(const std::string& kernel) {
  std::size_t part = parts_.size() - 1;
  while (part > 0 && std::ranges::count(parts_[part].kernels, kernel, &CompiledKernel::name) == 0) --part;
  if (!modules_[part]) modules_[part] = device_.load(parts_[part].binary);
  return *modules_[part];
}

void SupportKernels::clear_findings() {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Counters)>>(Counters{0, UINT32_MAX, 0, 0});
  device_.write(*findings_, 0, {bytes.data(), bytes.size()});
}

Counters SupportKernels::read_findings() {
  std::array<char, sizeof(Counters)> bytes{};
  device_.read(*findings_, 0, bytes);
  return std::bit_cast<Counters>(bytes);
}

void SupportKernels::launch_over(const std::string& kernel, std::int64_t count, std::vector<DeviceArgument> arguments) {
  if (are_shaders_) arguments = with_values_in_a_block(std::move(arguments));
  device_.launch(
      {&module_of(kernel), kernel, {{threads_, 1, 1}}, {{ceil_div(count, stretch), 1, 1}}, std::move(arguments)});
}

Findings SupportKernels::sweep(const std::string& kernel, const Region& region, const std::vector<DeviceArgument>& rest,
                               bool checks) {
  // Within one launch, indexes have 32 bits.
  const std::int64_t slab_scalars = stretch * std::min<std::int64_t>(info_.max_groups[0], 1 << 18);
  Findings all;
  for (std::int64_t start = 0; start < region.scalars; start += slab_scalars) {
    const std::int64_t count = std::min(slab_scalars, region.scalars - start);
    std::vector<DeviceArgument> arguments = region_arguments(region);
    arguments.insert(arguments.end(), {u64(start), u32(count), u32(region.scalar), {.memory = findings_.get()}});
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    launch_over(kernel, count, std::move(arguments));
    if (!checks) continue;
    const auto [found, first, second, third] = read_findings();
    all = {all.count + found, all.count == 0 ? start + first : all.first, all.second + second, all.third + third};
    if (found > 0 || second > 0 || third > 0) clear_findings();
  }
  return all;
}

void SupportKernels::fill(const Region& region, const Fill& fill, std::uint64_t seed) {
  sweep("ws_fill", region, fill_arguments(region, fill, seed, false), false);
}

Difference SupportKernels::compare_with_fill(const Region& region, const Fill& fill, std::uint64_t seed) {
  const Findings found = sweep("ws_fill", region, fill_arguments(region, fill, seed, true), true);
  return {found.count, found.first};
}

Difference SupportKernels::compare(const Region& actual, const Region& expected, const Criteria& how) {
  const auto bits = [&](double number) { return real_bits(actual.scalar, number); };
  std::vector<DeviceArgument> arguments = region_arguments(expected);
  arguments.insert(arguments.end(), {bits(how.margin.rtol), bits(how.margin.atol), bits(how.margin.least),
                                     u64(how.poison), u32(how.noises.size())});
  for (std::size_t side = 0; side < 2; ++side) {
    const NoiseMap noise = side < how.noises.size() ? how.noises[side] : NoiseMap{findings_.get()};
    arguments.insert(arguments.end(), {{.memory = noise.memory}, u64(noise.row_scalars)});
  }
  arguments.insert(arguments.end(), {f32(how.precision.per_slope), f32(how.precision.fine), f32(how.precision.unmoved),
                                     f32(how.precision.loose), f32(how.small_value), f32(how.cancellation),
                                     u32(how.rule), f32(how.precision.rounding), f32(how.noise_limits.times),
                                     f32(how.noise_limits.least_share), f32(how.noise_limits.most_share)});
  Region common = actual;
  common.scalars = std::min(actual.scalars, expected.scalars);
  const Findings found = sweep("ws_compare", common, arguments, true);
  return {found.count, found.first, found.second, found.third};
}

Survey SupportKernels::survey(const Region& region, std::uint64_t poison, double atol) {
  const Findings found = sweep("ws_survey", region, {u64(poison), real_bits(region.scalar, atol)}, true);
  return {found.count, found.first, found.second, found.third};
}

std::pair<std::int64_t, std::int64_t> SupportKernels::checksum(const Region& region) {
  const Findings found = sweep("ws_checksum", region, {}, true);
  return {found.second, found.third};
}

void SupportKernels::move(const Region& region, const Move& move, const MoveRange& range) {
  sweep("ws_move", region,
        {u64(move.seed), u32(move.steps), f32(move.share), f32(range.least), f32(range.middle), f32(range.most)},
        false);
}

void SupportKernels::add_noise(const Region& moved, const Region& unmoved, const NoiseMap& noise, const Move& move) {
  std::vector<DeviceArgument> arguments = region_arguments(unmoved);
  arguments.insert(arguments.end(),
                   {{.memory = noise.memory}, u32(move.steps), u32(move.is_large), u32(move.draw), f32(move.share)});
  sweep("ws_add_noise", moved, arguments, false);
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
  // Another process gets its turn between two shaders, but not within one.
  const std::uint32_t launches = backend_of(info_).language.is_for_shaders() ? 25 : 1;
  for (std::uint32_t i = 0; i < launches; ++i) {
    device_.launch({.module = &module_of("ws_watch"),
                    .kernel = "ws_watch",
                    .arguments = {{.memory = findings_.get()}, u32(duration_us * 1000 / launches)}});
  }
  const auto [cycles, own_ns, lost_ns, unused] = read_findings();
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

std::vector<double> SupportKernels::sample_magnitudes(const Region& region) {
  constexpr std::int64_t places = 8;
  constexpr std::int64_t run = 256;
  std::set<double> sizes;
  for (std::int64_t first = 0; first < region.scalars; first += std::max(run, region.scalars / places + 1)) {
    for (const std::uint64_t bits : read_bits(region, first, std::min(run, region.scalars - first))) {
      const auto size = static_cast<double>(std::abs(decode(region.scalar, bits)));
      if (std::isnormal(size)) sizes.insert(size);
    }
  }
  return {sizes.begin(), sizes.end()};
}

}  // namespace warpsweep
