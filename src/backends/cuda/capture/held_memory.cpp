#include "backends/cuda/capture/held_memory.h"

#include <algorithm>
#include <set>

#include "backends/cuda/capture/backup.h"
#include "backends/cuda/capture/scanner.h"

namespace warpsweep::cuda {
namespace {

using capture::Moment;
using Kind = capture::RecordedArgument::Kind;

// The compiler's own have a dollar or a dot, and libraries leave many empty objects of one byte.
bool is_programs_variable(const CubinSymbol& symbol, const Cubin& cubin) {
  return symbol.is_variable && symbol.name.find_first_of("$.") == std::string::npos &&
         symbol.bytes > (symbol.name.starts_with("_ZN") ? 1U : 0U) && !cubin.is_set_by_loader(symbol);
}

class HeldMemory : public capture::HeldLaunch {
 public:
  HeldMemory(const ProgramLaunch& made, const ProgramState& program)
      : made_(made), program_(program), reach_(program.allocations) {
    launch = made.outline();
    launch.may_use_textures = program.has_textures || program.has_surfaces;
    add_reach(reach_, made);
    describe_arguments();
    for (const auto& [address, block] : reach_.blocks()) backups_.try_emplace(address, Extent{address, block.bytes});
    require(driver().cuCtxSynchronize());
  }

  void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<char> bytes) override {
    const CUdeviceptr address = extent_of(buffer).address + offset;
    if (moment == Moment::before) return backup_of(buffer).read(address, bytes);
    require(driver().cuMemcpyDtoH(bytes.data(), address, bytes.size()));
  }

  capture::Fingerprint fingerprint(std::size_t buffer, Moment moment) override {
    const Extent extent = extent_of(buffer);
    return moment == Moment::before ? backup_of(buffer).fingerprint(extent) : fingerprint_on_device(extent);
  }

  std::string code() const override { return made_.kernel->code->cubin; }
  std::string ptx() const override { return program_.loaded.ptx_of(made_.kernel->image_owner, launch.architecture); }

  // The name in the source still holds when the config is pointed at that. Braces would stand for an axis.
  void complete_description() override {
    const ModuleCode& module = *made_.kernel->code;
    const std::string& name = launch.full_name;
    const auto has_that_name = [&](const CubinSymbol& each) {
      return each.is_kernel && source_name(each.name) == name;
    };
    if (name.find('{') == std::string::npos && std::ranges::count_if(module.symbols, has_that_name) == 1)
      launch.kernel = name;
    launch.architecture = Cubin(module.cubin).architecture();
  }

  void restore(std::size_t buffer) override { backup_of(buffer).restore(extent_of(buffer)); }

  // Only an allocation that nothing else points into.
  bool spoil(std::size_t buffer) override {
    const Extent extent = extent_of(buffer);
    const auto block = reach_.blocks().find(extent.address);
    if (block == reach_.blocks().end() || block->second.bytes != extent.bytes ||
        reach_.is_reached_through_memory(extent.address) || cuts_.count(extent.address) != 1)
      return false;
    require(driver().cuMemsetD8(extent.address, capture::spoiling_byte, extent.bytes));
    return true;
  }

  std::optional<std::uint64_t> run(const capture::Geometry& geometry) override { return made_.run(geometry); }

 private:
  Extent extent_of(std::size_t buffer) const {
    return {launch.arguments[buffer].address, launch.arguments[buffer].bytes};
  }
  const Backup& backup_of(std::size_t buffer) const {
    return std::prev(backups_.upper_bound(extent_of(buffer).address))->second;
  }

  // One allocation often holds many arrays, each of its own type. So it is cut wherever an argument points.
  std::map<CUdeviceptr, capture::RecordedArgument> cut_into_parts() {
    for (const std::string& argument : made_.arguments)
      for_each_word(argument, [&](CUdeviceptr word) { cuts_.insert(word); });
    std::map<CUdeviceptr, capture::RecordedArgument> parts;
    for (const auto& [start, block] : reach_.blocks()) {
      const CUdeviceptr end = start + block.bytes;
      for (CUdeviceptr address = start; address < end;) {
        const auto cut = cuts_.upper_bound(address);
        const CUdeviceptr next = cut == cuts_.end() ? end : std::min(*cut, end);
        parts[address] = {.kind = Kind::buffer,
                          .name = block.variable,
                          .bytes = next - address,
                          .address = address,
                          .variable = block.variable,
                          .is_passed = false};
        address = next;
      }
    }
    return parts;
  }

  void describe_arguments() {
    std::map<CUdeviceptr, capture::RecordedArgument> parts = cut_into_parts();
    std::vector<std::string> types = parameter_types(launch.symbol);
    if (types.size() != made_.arguments.size()) types.assign(made_.arguments.size(), "");
    std::map<CUdeviceptr, std::size_t> first_uses;
    for (std::size_t i = 0; i < made_.arguments.size(); ++i) {
      const std::string& bytes = made_.arguments[i];
      capture::RecordedArgument argument{.bytes = bytes.size(), .value = {bytes.begin(), bytes.end()}};
      const CUdeviceptr word = bytes.size() == sizeof(CUdeviceptr) ? item_at<CUdeviceptr>(bytes, 0) : 0;
      if (parts.contains(word)) argument = parts.extract(word).mapped();
      if (argument.has_data())
        first_uses[word] = i;
      else if (first_uses.contains(word))
        argument = {.kind = Kind::repeated, .first_use = first_uses.at(word)};
      argument.name = "arg" + std::to_string(i);
      argument.is_passed = true;
      argument.offset = made_.offsets[i];
      // A pointer to nothing that was saved is no value of the type that it points to.
      if (argument.has_data() || !types[i].ends_with('*')) argument.type = types[i].substr(0, types[i].rfind('*'));
      launch.arguments.push_back(std::move(argument));
    }
    for (std::size_t number = 0; auto& [address, part] : parts) {
      if (part.name.empty()) part.name = "memory" + std::to_string(number++);
      launch.arguments.push_back(std::move(part));
    }
  }

  ProgramLaunch made_;
  const ProgramState& program_;
  Reach reach_;
  std::multiset<CUdeviceptr> cuts_;  // The words of the arguments.
  std::map<CUdeviceptr, Backup> backups_;
};

}  // namespace

void add_reach(Reach& reach, const ProgramLaunch& launch) {
  const ProgramKernel& kernel = *launch.kernel;
  if (!kernel.code) throw capture::Refusal("the driver did not show its code");
  const Cubin cubin(kernel.code->cubin);
  for (const CubinSymbol& symbol : kernel.code->symbols) {
    Extent extent;
    if (is_programs_variable(symbol, cubin) &&
        driver().cuModuleGetGlobal(&extent.address, &extent.bytes, kernel.module, symbol.name.c_str()) == CUDA_SUCCESS)
      reach.add_variable(symbol.name, extent);
  }
  for (const std::string& argument : launch.arguments) {
    for_each_word(argument, [&](CUdeviceptr word) {
      if (!reach.add_pointer(word) && is_on_host(word))
        throw capture::Refusal("it can reach pinned memory of the host");
    });
  }
}

void require_undoable(const ProgramLaunch& launch, const ProgramState& program) {
  if (!launch.is_plain()) throw capture::Refusal("a cooperative launch, or one in clusters, would have to be repeated");
  constexpr std::array lasting{"malloc", "free", "cudaGraphSetConditional", "cudaGraphLaunch",
                               "__cudaCDP2LaunchDeviceV2"};
  if (program.has_surfaces ||
      std::ranges::any_of(lasting, [&](const char* name) { return launch.kernel->calls(name); }))
    throw capture::Refusal("a kernel would have to be repeated that may allocate, launch or write to a surface");
}

std::unique_ptr<capture::HeldLaunch> hold(const ProgramLaunch& launch, const ProgramState& program) {
  return std::make_unique<HeldMemory>(launch, program);
}

}  // namespace warpsweep::cuda
