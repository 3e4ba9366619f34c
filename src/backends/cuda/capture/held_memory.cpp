#include "backends/cuda/capture/held_memory.h"

#include <algorithm>

#include "backends/cuda/capture/backup.h"
#include "backends/cuda/capture/bounded_kernels.h"
#include "backends/cuda/capture/device_heap.h"
#include "backends/cuda/capture/memory_parts.h"
#include "backends/cuda/capture/repeating.h"
#include "backends/cuda/capture/scanner.h"
#include "backends/cuda/capture/windows.h"

namespace warpsweep::cuda {
namespace {

using capture::Moment;
using capture::Purpose;

class HeldMemory : public capture::HeldLaunch {
 public:
  HeldMemory(const ProgramLaunch& made, ProgramState& program, Purpose purpose)
      : program_(program),
        made_(purpose == Purpose::trial ? stand_ins_.redirected(made, program.allocations) : made),
        textures_(program.textures.within_reach_of(made)),
        reach_(widest_reach(made_, textures_, program.allocations, purpose)) {
    launch = made_.outline();
    for (const auto& [address, block] : reach_.blocks()) {
      if (purpose == Purpose::trial) prepare_for_trial(block);
      backups_.try_emplace(address, block.extent);
    }
    hold_arrays();
    describe(parts_between(reach_.blocks(), cuts_));
  }

  // An output ends where the launch's writes do, and a pool's windows shrink to what the launch had time to read.
  void narrow_down(std::uint64_t time_ns) override {
    std::map<CUdeviceptr, Extent> written;
    for (const MemoryPart& part : parts_between(reach_.blocks(), cuts_)) {
      const Extent changed =
          Extent::between(part.extent.address, backup_at(part.extent.address).end_of_change(part.extent));
      if (changed.bytes > 0) written[changed.address] = changed;
    }
    const Reach::Blocks blocks = touched_blocks(reach_, written, time_ns);
    const auto is_zero = [&](Extent piece) { return backup_at(piece.address).fingerprint(piece).set_bits == 0; };
    std::vector<MemoryPart> parts;
    for (MemoryPart rest : parts_between(blocks, cuts_)) {
      constexpr std::size_t least_rest_bytes = 4096;
      if (const auto changed = written.find(rest.extent.address); changed != written.end()) {
        program_.allocations.note_written(changed->second);
        const bool stays_whole = !rest.block->variable.empty() || rest.block->allocation.kind == MemoryKind::heap ||
                                 rest.extent.bytes < changed->second.bytes + least_rest_bytes;
        parts.push_back({stays_whole ? rest.extent : changed->second, rest.block});
        rest.extent = Extent::between(parts.back().extent.end(), rest.extent.end());
      }
      if (!rest.block->is_whole()) {
        std::ranges::copy(in_pieces(rest, is_zero), std::back_inserter(parts));
        launch.gap = capture::Gap::rest_of_pool;
      } else if (rest.extent.bytes > 0) {
        parts.push_back(rest);
      }
    }
    describe(parts);
  }

  void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<char> bytes) override {
    if (HeldArray* array = array_at(buffer)) return read_memory(array->texels(moment).address + offset, bytes);
    const CUdeviceptr address = extents_[buffer].address + offset;
    moment == Moment::before ? backup_at(address).read(address, bytes) : read_memory(address, bytes);
    move_heap_pointers(bytes, address);
  }

  capture::Fingerprint fingerprint(std::size_t buffer, Moment moment) override {
    if (HeldArray* array = array_at(buffer)) return fingerprint_on_device(array->texels(moment));
    const Extent extent = extents_[buffer];
    return moment == Moment::before ? backup_at(extent.address).fingerprint(extent) : fingerprint_on_device(extent);
  }

  std::string code() const override { return made_.kernel->code->cubin; }
  std::string ptx() const override { return program_.loaded.ptx_of(made_.kernel->image_owner, launch.architecture); }

  // The name in the source still holds when the config is pointed at that. Braces would stand for an axis.
  void complete_description() override {
    const ModuleCode& module = *made_.kernel->code;
    const Cubin cubin(module.cubin);
    const std::string name = source_name(launch.symbol);
    const auto has_that_name = [&](const CubinSymbol& each) {
      return each.is_kernel && source_name(each.name) == name;
    };
    if (name.find('{') == std::string::npos && std::ranges::count_if(module.symbols, has_that_name) == 1)
      launch.kernel = name;
    launch.architecture = cubin.architecture();
    if (made_.kernel->allocates || has_unknown_heap()) launch.gap = capture::Gap::heap_state;
    const auto holds_addresses = [&](const CubinSymbol& each) {
      return each.is_variable && cubin.is_set_by_loader(each);
    };
    if (cubin.has_separate_functions() && std::ranges::any_of(module.symbols, holds_addresses))
      launch.gap = capture::Gap::function_addresses;
  }

  void restore(std::size_t buffer) override {
    const HeldArray* array = array_at(buffer);
    array ? array->restore() : backup_at(extents_[buffer].address).restore(extents_[buffer]);
  }

  // Only an allocation that nothing else points into.
  bool spoil(std::size_t buffer) override {
    if (array_at(buffer) || !textures_.empty()) return false;
    const Extent extent = extents_[buffer];
    const auto block = reach_.blocks().find(extent.address);
    if (block == reach_.blocks().end() || block->second.allocation.extent.bytes != extent.bytes ||
        reach_.is_reached_through_memory(extent.address) || cuts_.count(extent.address) != 1)
      return false;
    require(driver().cuMemsetD8(extent.address, capture::spoiling_byte, extent.bytes));
    return true;
  }

  bool is_as_before() override {
    return std::ranges::all_of(
        pools_, [](const auto& entry) { return fingerprint_on_device(entry.second.first) == entry.second.second; });
  }

  std::optional<std::uint64_t> run(const capture::Geometry& geometry) override { return made_.run(geometry); }

  std::optional<std::uint64_t> run_other_code(const capture::Geometry& geometry,
                                              const capture::Proposal& proposal) override {
    CUfunction function = proposal.bounds ? function_for(proposal, *made_.kernel) : nullptr;
    return function ? made_.run(geometry, function) : std::nullopt;
  }

 private:
  const Backup& backup_at(CUdeviceptr address) const { return std::prev(backups_.upper_bound(address))->second; }

  HeldArray* array_at(std::size_t buffer) {
    return buffer < extents_.size() ? nullptr : &arrays_.at(buffer - extents_.size());
  }

  void prepare_for_trial(const Reach::Block& block) {
    require_devices_own(block.allocation, program_.allocations);
    const Extent all = block.allocation.extent;
    if (!block.is_whole() && !pools_.contains(all.address)) pools_[all.address] = {all, fingerprint_on_device(all)};
  }

  void hold_arrays() {
    std::map<void*, std::string> names;
    for (const ProgramTextures::Object& object : textures_) {
      TextureObject& recorded = launch.texture_objects.emplace_back(object.recorded);
      if (!object.array()) continue;
      const auto [entry, is_new] = names.try_emplace(object.array(), "array" + std::to_string(arrays_.size()));
      recorded.array = entry->second;
      if (is_new) arrays_.emplace_back(object.resource);
    }
  }

  void describe(const std::vector<MemoryPart>& parts) {
    launch.arguments = arguments_of(made_, parts);
    extents_.clear();
    for (capture::RecordedArgument& argument : launch.arguments) {
      extents_.push_back({argument.address, argument.bytes});
      if (device_heap().holds(argument.address)) argument.address += heap_move;
      move_heap_pointers({reinterpret_cast<char*>(argument.value.data()), argument.value.size()}, 0);
    }
    for (std::size_t number = 0; HeldArray & array : arrays_) {
      launch.arguments.push_back({.kind = capture::RecordedArgument::Kind::buffer,
                                  .name = "array" + std::to_string(number++),
                                  .type = array.channel_type(),
                                  .bytes = array.texels(Moment::before).bytes,
                                  .is_passed = false,
                                  .layout = array.layout()});
    }
  }

  ProgramState& program_;
  StandIns stand_ins_;
  ProgramLaunch made_;
  std::vector<ProgramTextures::Object> textures_;
  Reach reach_;
  std::multiset<CUdeviceptr> cuts_ = made_.words();
  std::map<CUdeviceptr, Backup> backups_;
  std::map<CUdeviceptr, std::pair<Extent, capture::Fingerprint>> pools_;  // Those of which a trial has only windows.
  std::vector<Extent> extents_;                                           // Of the arguments, up to the arrays.
  std::deque<HeldArray> arrays_;
};

}  // namespace

std::unique_ptr<capture::HeldLaunch> hold(const ProgramLaunch& launch, ProgramState& program, Purpose purpose) {
  if (purpose == Purpose::trial) require_undoable(launch);
  return std::make_unique<HeldMemory>(launch, program, purpose);
}

}  // namespace warpsweep::cuda
