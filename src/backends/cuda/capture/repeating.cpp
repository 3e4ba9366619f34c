#include "backends/cuda/capture/repeating.h"

#include "backends/cuda/capture/device_heap.h"
#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/scanner.h"
#include "backends/cuda/capture/windows.h"
#include "capture/orders.h"

namespace warpsweep::cuda {

namespace {

// A pointer to the end of pinned memory moves with that memory, and one to the start of the next allocation does not.
void require_clear_ends(const ProgramLaunch& launch, const Allocations& programs) {
  const auto words = launch.words();
  for (const CUdeviceptr word : words) {
    const auto pinned = programs.is_pinned(word) ? programs.around(word) : std::nullopt;
    if (pinned && words.contains(pinned->extent.end()) && programs.around(pinned->extent.end()))
      throw capture::Refusal("it takes a pointer that both ends pinned memory and starts other memory");
  }
}

}  // namespace

void require_undoable(const ProgramLaunch& launch) {
  const ProgramKernel& kernel = *launch.kernel;
  constexpr std::array launching{"cudaGraphSetConditional", "cudaGraphLaunch", "__cudaCDP2LaunchDeviceV2"};
  if (kernel.allocates || std::ranges::any_of(launching, [&](const char* name) { return kernel.calls(name); }))
    throw capture::Refusal("a kernel would have to be repeated that allocates, frees or launches");
  if (has_unknown_heap())
    throw capture::Refusal("a kernel would have to be repeated that may write to the device's heap");
}

void require_devices_own(const Allocation& allocation, const Allocations& programs) {
  if (programs.is_pinned(allocation.extent.address))
    throw capture::Refusal(
        "a kernel would have to be repeated that finds pinned memory of the host through other memory");
  if (allocation.kind == MemoryKind::managed && capture::orders().task == capture::Task::apply)
    throw capture::Refusal("it can reach managed memory");
}

ProgramLaunch StandIns::redirected(ProgramLaunch launch, const Allocations& programs) {
  require_clear_ends(launch, programs);
  for (std::string& argument : launch.arguments) {
    for (std::size_t at = 0; at + sizeof(CUdeviceptr) <= argument.size(); at += sizeof(CUdeviceptr)) {
      auto word = item_at<CUdeviceptr>(argument, at);
      const bool is_end = word != 0 && !programs.around(word) && programs.is_pinned(word - 1);
      if (!is_end && !programs.is_pinned(word)) continue;
      const Extent original = programs.around(is_end ? word - 1 : word).value_or(Allocation{}).extent;
      capture::require_room(original.bytes);
      const auto [copy, is_new] = copies_.try_emplace(original.address, original.bytes, MemoryKind::pinned);
      if (is_new) copy_memory(original, copy->second.extent().address);
      word += copy->second.extent().address - original.address;
      std::memcpy(&argument[at], &word, sizeof word);
    }
  }
  return launch;
}

ProgramLaunch Undo::keep_for(const ProgramLaunch& launch) {
  require_undoable(launch);
  ProgramLaunch repeated = stand_ins_.redirected(launch, program_.allocations);
  const auto textures = program_.textures.within_reach_of(repeated);
  // Earlier work may have written pointers. To search a pool again for each kernel would take too long.
  constexpr std::size_t quickly_searched_bytes = 64 << 20;
  reach_.forget([&](const Extent& block) {
    const auto target = targets_.lower_bound(block.address);
    return block.bytes <= quickly_searched_bytes || (target != targets_.end() && block.holds(*target));
  });
  targets_.clear();
  reach_ = reach_of(repeated, textures, std::move(reach_));
  keep_what_is_new();
  for (const ProgramTextures::Object& object : textures) {
    if (object.recorded.is_surface) surfaces_.try_emplace(object.array(), object.resource);
  }
  return repeated;
}

bool Undo::keep_for(CUdeviceptr target) {
  if (program_.allocations.is_pinned(target)) return false;
  reach_.add_pointer(target);
  targets_.insert(target);
  keep_what_is_new();
  const auto next = reach_.blocks().upper_bound(target);
  return next != reach_.blocks().begin() && std::prev(next)->second.extent.holds(target);
}

void Undo::keep_what_is_new() {
  constexpr std::size_t piece_bytes = 256 << 20;
  for (const auto& [start, block] : reach_.blocks()) {
    if (pieces_.contains(start)) continue;
    require_devices_own(block.allocation, program_.allocations);
    for (CUdeviceptr address = start; address < block.extent.end(); address += piece_bytes) {
      Piece piece{{address, std::min<std::size_t>(piece_bytes, block.extent.end() - address)}};
      piece.fingerprint = fingerprint_on_device(piece.extent);
      if (piece.fingerprint.set_bits != 0 || block.allocation.kind == MemoryKind::heap)
        piece.backup = std::make_unique<Backup>(piece.extent);
      if (piece.backup && piece.backup->is_in_file()) capture::require_room(bytes_in_files_ += piece.extent.bytes);
      pieces_[address] = std::move(piece);
    }
  }
}

void Undo::restore() const {
  for (const auto& [address, piece] : pieces_) {
    if (fingerprint_on_device(piece.extent) == piece.fingerprint) continue;
    piece.backup ? piece.backup->restore(piece.extent) : require(driver().cuMemsetD8(address, 0, piece.extent.bytes));
  }
  for (const auto& [handle, array] : surfaces_) array.restore();
  require(driver().cuCtxSynchronize());
}

}  // namespace warpsweep::cuda
