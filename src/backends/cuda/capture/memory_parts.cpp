#include "backends/cuda/capture/memory_parts.h"

#include <bit>

#include "backends/cuda/capture/scanner.h"

namespace warpsweep::cuda {

using capture::RecordedArgument;

std::vector<MemoryPart> parts_between(const Reach::Blocks& blocks, const std::multiset<CUdeviceptr>& cuts) {
  std::vector<MemoryPart> parts;
  for (const auto& [start, block] : blocks) {
    const bool stays_whole = block.allocation.kind == MemoryKind::heap;
    for (CUdeviceptr address = start; address < block.extent.end(); address = parts.back().extent.end()) {
      const auto cut = stays_whole ? cuts.end() : cuts.upper_bound(address);
      parts.push_back(
          {Extent::between(address, std::min(cut == cuts.end() ? UINT64_MAX : *cut, block.extent.end())), &block});
    }
  }
  return parts;
}

std::vector<MemoryPart> in_pieces(const MemoryPart& part, const std::function<bool(Extent)>& is_zero) {
  constexpr std::size_t most_pieces = 64;  // Each costs some time in every check of a sweep.
  const std::size_t step = std::max<std::size_t>(16 << 20, std::bit_ceil(part.extent.bytes / most_pieces));
  std::vector<MemoryPart> pieces;
  bool follows_zeros = false;
  for (CUdeviceptr address = part.extent.address; address < part.extent.end(); address = pieces.back().extent.end()) {
    const Extent piece = Extent::between(address, std::min((address / step + 1) * step, part.extent.end()));
    if (const bool holds_zeros = is_zero(piece); std::exchange(follows_zeros, holds_zeros) && holds_zeros) {
      pieces.back().extent.bytes += piece.bytes;
    } else {
      pieces.push_back({piece, part.block});
    }
  }
  return pieces;
}

std::vector<RecordedArgument> arguments_of(const ProgramLaunch& launch, const std::vector<MemoryPart>& parts) {
  using Kind = RecordedArgument::Kind;
  std::map<CUdeviceptr, RecordedArgument> unlisted;
  for (const auto& [extent, block] : parts) {
    unlisted[extent.address] = {.kind = Kind::buffer,
                                .name = block->allocation.kind == MemoryKind::heap ? "heap" : block->variable,
                                .bytes = extent.bytes,
                                .address = extent.address,
                                .is_on_host = block->allocation.kind == MemoryKind::pinned,
                                .variable = block->variable,
                                .is_passed = false};
  }
  std::vector<std::string> types = parameter_types(launch.kernel->outline.symbol);
  if (types.size() != launch.arguments.size()) types.assign(launch.arguments.size(), "");
  std::vector<RecordedArgument> all;
  std::map<CUdeviceptr, std::size_t> first_uses;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const std::string& bytes = launch.arguments[i];
    RecordedArgument argument{.bytes = bytes.size(), .value = {bytes.begin(), bytes.end()}};
    const CUdeviceptr word = bytes.size() == sizeof(CUdeviceptr) ? item_at<CUdeviceptr>(bytes, 0) : 0;
    if (unlisted.contains(word)) argument = unlisted.extract(word).mapped();
    if (argument.has_data())
      first_uses[word] = i;
    else if (first_uses.contains(word))
      argument = {.kind = Kind::repeated, .first_use = first_uses.at(word)};
    argument.name = "arg" + std::to_string(i);
    argument.is_passed = true;
    argument.offset = launch.offsets[i];
    // A pointer to nothing that was saved is no value of the type that it points to.
    if (argument.has_data() || !types[i].ends_with('*')) argument.type = types[i].substr(0, types[i].rfind('*'));
    all.push_back(std::move(argument));
  }
  // Those that a struct points to come first, so that they have the same places in every launch.
  for (const std::string& bytes : launch.arguments) {
    for_each_word(bytes, [&](CUdeviceptr word) {
      if (unlisted.contains(word)) all.push_back(unlisted.extract(word).mapped());
    });
  }
  for (auto& [address, part] : unlisted) all.push_back(std::move(part));
  for (std::size_t number = 0; RecordedArgument & argument : all) {
    if (argument.name.empty()) argument.name = "memory" + std::to_string(number++);
  }
  return all;
}

}  // namespace warpsweep::cuda
