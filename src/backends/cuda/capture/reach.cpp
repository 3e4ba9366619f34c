#include "backends/cuda/capture/reach.h"

#include "backends/cuda/capture/device_heap.h"
#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/scanner.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {
namespace {

// The compiler's own have a dollar or a dot, and libraries leave many empty objects of one byte.
bool is_programs_variable(const CubinSymbol& symbol) {
  return symbol.is_variable && symbol.name.find_first_of("$.") == std::string::npos &&
         symbol.bytes > (symbol.name.starts_with("_ZN") ? 1U : 0U);
}

// The driver also knows memory that another process or a graph gave, but cuts mappings short.
std::optional<Allocation> drivers_allocation(CUdeviceptr word) {
  Extent extent;
  unsigned type = 0;
  if (driver().cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, word) != CUDA_SUCCESS ||
      driver().cuMemGetAddressRange(&extent.address, &extent.bytes, word) != CUDA_SUCCESS || !extent.holds(word))
    return std::nullopt;
  return Allocation{extent, type == CU_MEMORYTYPE_HOST ? MemoryKind::pinned : MemoryKind::plain};
}

bool went_with_its_context(const Allocation& allocation) {
  char first_byte = 0;
  return allocation.kind != MemoryKind::heap &&
         driver().cuMemcpyDtoH(&first_byte, allocation.extent.address, 1) == CUDA_ERROR_INVALID_VALUE;
}

// Joins it with those of its allocation that it touches, and gives the stretches that are new.
std::vector<Extent> add_block(Reach::Blocks& blocks, Reach::Block block) {
  const Extent added = block.extent;
  std::vector<Extent> fresh;
  CUdeviceptr covered = added.address;
  auto other = blocks.lower_bound(added.address);
  if (other != blocks.begin()) --other;
  while (other != blocks.end() && other->first <= added.end()) {
    const Extent old = other->second.extent;
    if (old.end() < added.address || !block.allocation.extent.holds(old.address)) {
      ++other;
      continue;
    }
    if (old.address > covered) fresh.push_back(Extent::between(covered, old.address));
    covered = std::max(covered, old.end());
    block.extent = block.extent.hull_with(old);
    other = blocks.erase(other);
  }
  if (covered < added.end()) fresh.push_back(Extent::between(covered, added.end()));
  blocks.emplace(block.extent.address, block);
  return fresh;
}

}  // namespace

void Reach::add_launch(const ProgramLaunch& launch) {
  const ProgramKernel& kernel = *launch.kernel;
  if (!kernel.code) throw capture::Refusal("the driver did not show its code");
  const Cubin cubin(kernel.code->cubin);
  std::map<CUdeviceptr, std::string> names;
  std::vector<std::pair<CUdeviceptr, Allocation>> own;
  for (const CubinSymbol& symbol : kernel.code->symbols) {
    Extent extent;
    if (!is_programs_variable(symbol) ||
        driver().cuModuleGetGlobal(&extent.address, &extent.bytes, kernel.module, symbol.name.c_str()) != CUDA_SUCCESS)
      continue;
    variables_[extent.address] = extent;
    if (cubin.is_set_by_loader(symbol)) continue;
    names[extent.address] = symbol.name;
    own.emplace_back(extent.address, Allocation{extent});
  }
  const auto words = launch.words();
  arguments_.insert(words.begin(), words.end());
  follow(std::move(own));
  for (const CUdeviceptr word : words) add_pointer(word);
  for (auto& [address, name] : names) {
    const auto argument = arguments_.lower_bound(address);
    const bool is_passed = argument != arguments_.end() && variables_.at(address).holds(*argument);
    if (blocks_.contains(address) && !is_passed && !pointed_to_.contains(address))
      blocks_.at(address).variable = std::move(name);
  }
}

void Reach::add_pointer(CUdeviceptr word) {
  auto allocation = known_allocation(word);
  if (!allocation) allocation = drivers_allocation(word);
  if (allocation) follow({{word, *allocation}});
}

void Reach::forget(const std::function<bool(const Extent&)>& is_stale) {
  std::erase_if(blocks_, [&](const auto& entry) {
    const Block& block = entry.second;
    if (!is_stale(block.extent)) return false;
    bytes_ -= block.extent.bytes;
    pointed_to_.erase(block.allocation.extent.address);
    return true;
  });
}

std::optional<Allocation> Reach::known_allocation(CUdeviceptr word) const {
  if (const auto next = variables_.upper_bound(word); next != variables_.begin() && std::prev(next)->second.holds(word))
    return Allocation{std::prev(next)->second};
  if (const auto allocation = allocations_->around(word)) return allocation;
  const Extent heap = device_heap();
  return heap.holds(word) ? std::optional(Allocation{heap, MemoryKind::heap}) : std::nullopt;
}

bool Reach::is_surely_a_pool(const Allocation& allocation) const {
  const Extent all = allocation.extent;
  const auto argument = arguments_.upper_bound(all.address);
  const auto pointer = pool_pointers_.upper_bound(all.address);
  return (argument != arguments_.end() && all.holds(*argument)) ||
         (pointer != pool_pointers_.end() && all.holds(pointer->first)) ||
         allocations_->array_around(all.address).has_value();
}

bool Reach::is_windowed(const Allocation& allocation) const {
  return allocation.extent.bytes > window_.pool_bytes && allocation.kind != MemoryKind::heap &&
         !variables_.contains(allocation.extent.address);
}

Extent Reach::window_at(CUdeviceptr pointer, const Allocation& allocation, std::size_t window_bytes) const {
  constexpr std::size_t step = 2 << 20;  // At least so much before the pointer is taken too, as for a halo.
  const Extent all = allocation.extent;
  const auto argument = arguments_.upper_bound(all.address);
  const bool seems_one_array = pointer == all.address && (argument == arguments_.end() || !all.holds(*argument));
  if (seems_one_array && all.bytes <= window_.array_bytes) return all;
  Extent near = Extent::between(std::max(all.address, pointer / step * step - step),
                                std::min(all.end(), (pointer + window_bytes + step - 1) / step * step));
  const auto array = allocations_->array_around(pointer);
  return array && array->bytes <= window_.array_bytes ? near.hull_with(*array) : near;
}

void Reach::follow(std::vector<std::pair<CUdeviceptr, Allocation>> waiting) {
  Extent span = allocations_->span();
  if (!variables_.empty()) span = span.hull_with(variables_.begin()->second).hull_with(variables_.rbegin()->second);
  const auto note_pointer = [&](CUdeviceptr word) {
    const auto reached = known_allocation(word);
    if (!reached) return;
    // A table of pointers need not cost a window for each.
    constexpr std::size_t step = 1 << 20;
    const CUdeviceptr rounded = std::max(word / step * step, reached->extent.address);
    const bool is_new_in_pool = is_windowed(*reached) && pool_pointers_.emplace(rounded, *reached).second;
    if (pointed_to_.insert(reached->extent.address).second || is_new_in_pool) waiting.emplace_back(word, *reached);
  };
  while (!waiting.empty() && fits()) {
    const auto [pointer, allocation] = waiting.back();
    waiting.pop_back();
    if (went_with_its_context(allocation)) continue;
    const bool is_pool = is_windowed(allocation);
    if (is_pool) pool_pointers_.emplace(pointer, allocation);
    for (const Extent fresh : add_block(
             blocks_, {is_pool ? window_at(pointer, allocation, window_.bytes) : allocation.extent, allocation})) {
      bytes_ += fresh.bytes;
      if (!fits()) return;
      for (const Extent range : {span, device_heap()}) for_each_word_within(fresh, range, note_pointer);
    }
  }
}

Reach::Blocks Reach::within(std::size_t window_bytes, const std::map<CUdeviceptr, Extent>& written) const {
  Blocks narrow = blocks_;
  std::erase_if(narrow, [&](const auto& entry) { return is_windowed(entry.second.allocation); });
  const auto keep = [&](CUdeviceptr pointer, Extent near) {
    const auto next = blocks_.upper_bound(pointer);
    if (next == blocks_.begin()) return;
    const auto& [wide, allocation, variable] = std::prev(next)->second;
    if (wide.holds(pointer) && is_windowed(allocation))
      add_block(narrow,
                {Extent::between(std::max(near.address, wide.address), std::min(near.end(), wide.end())), allocation});
  };
  for (const auto& [pointer, allocation] : pool_pointers_) {
    // A long launch may just as well be busy with arithmetic. An array seldom goes on far past an output.
    constexpr std::size_t margin_bytes = 256 << 20;
    const auto output = written.lower_bound(pointer);
    const std::size_t likely = output != written.end() && allocation.extent.holds(output->first)
                                   ? output->first - pointer + 2 * output->second.bytes + margin_bytes
                                   : SIZE_MAX;
    keep(pointer, window_at(pointer, allocation, std::min({window_bytes, window_.bytes, likely})));
  }
  for (const auto& [start, extent] : written) keep(start, extent);
  return narrow;
}

}  // namespace warpsweep::cuda
