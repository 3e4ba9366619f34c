#include "backends/cuda/capture/windows.h"

#include "backends/cuda/capture/driver.h"
#include "capture/orders.h"

namespace warpsweep::cuda {
namespace {

// A larger allocation is taken for a pool.
std::size_t most_whole_bytes() { return std::max<std::size_t>(capture::orders().rule.max_bytes / 8, 64 << 20); }

// From its memory at full speed, and all its cache.
std::size_t bytes_readable_in(std::uint64_t time_ns) {
  CUdevice card = 0;
  require(driver().cuCtxGetDevice(&card));
  const auto fact = [&](CUdevice_attribute which) {
    int value = 0;
    require(driver().cuDeviceGetAttribute(&value, which, card));
    return static_cast<double>(value);
  };
  const double bytes_per_ns =
      2 * fact(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e6 * fact(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return static_cast<std::size_t>(bytes_per_ns * static_cast<double>(time_ns) +
                                  fact(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
}

[[noreturn]] void refuse_for_room(const Reach::Blocks& blocks) {
  std::map<CUdeviceptr, std::size_t> allocations;
  for (const auto& [address, block] : blocks)
    allocations[block.allocation.extent.address] = block.allocation.extent.bytes;
  std::uint64_t bytes = 0;
  for (const auto& [address, size] : allocations) bytes += size;
  throw capture::lack_of_room(bytes);
}

}  // namespace

bool has_pool(const Allocations& allocations) { return allocations.largest_bytes() > most_whole_bytes(); }

Reach reach_of(const ProgramLaunch& launch, const std::vector<ProgramTextures::Object>& textures, Reach empty) {
  empty.add_launch(launch);
  for (const ProgramTextures::Object& object : textures) {
    if (!object.array()) empty.add_pointer(object.resource.res.linear.devPtr);  // A pitched one's has the same place.
  }
  return empty;
}

Reach widest_reach(const ProgramLaunch& launch, const std::vector<ProgramTextures::Object>& textures,
                   const Allocations& allocations, capture::Purpose purpose) {
  constexpr std::size_t least_window_bytes = 16 << 20;
  const std::size_t room = capture::orders().rule.max_bytes;
  const std::size_t pool_bytes = most_whole_bytes();
  const auto reach_with = [&](Window window) { return reach_of(launch, textures, Reach(allocations, window, room)); };
  if (purpose == capture::Purpose::trial) {
    Reach whole = reach_with({});
    if (whole.fits()) return whole;
    // A write beyond the windows could not be undone. `tune` can run the program again, and `apply` cannot.
    if (capture::orders().task == capture::Task::apply) refuse_for_room(whole.blocks());
  }
  // What the card has no room to copy goes through a file, which is slow.
  const std::size_t widest = std::min(room, std::max<std::size_t>(spare_bytes(), capture::SavingRule().max_bytes));
  for (Window window{pool_bytes, widest, room};;) {
    Reach reach = reach_with(window);
    if (reach.fits()) return reach;
    const auto is_pool = [&](const auto& entry) { return entry.second.allocation.extent.bytes > pool_bytes; };
    const bool is_narrowest = window.bytes <= least_window_bytes;
    if (std::ranges::none_of(reach.blocks(), is_pool) || (is_narrowest && window.array_bytes == 0))
      refuse_for_room(reach.blocks());
    window =
        is_narrowest ? Window{pool_bytes, widest / 2, 0} : Window{pool_bytes, window.bytes / 2, window.array_bytes};
  }
}

Reach::Blocks touched_blocks(const Reach& widest, const std::map<CUdeviceptr, Extent>& written, std::uint64_t time_ns) {
  const std::size_t readable = bytes_readable_in(time_ns);
  for (const auto& [address, block] : widest.blocks()) {
    if (!block.is_cut_short()) continue;
    const auto after = written.lower_bound(block.extent.end());
    const bool writes_on = after != written.begin() && std::prev(after)->second.end() == block.extent.end();
    const bool may_read_on = readable > widest.window().bytes && !widest.is_surely_a_pool(block.allocation);
    if (writes_on || may_read_on) refuse_for_room(widest.blocks());
  }
  return widest.within(readable, written);
}

}  // namespace warpsweep::cuda
