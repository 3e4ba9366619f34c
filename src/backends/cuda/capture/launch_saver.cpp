#include "backends/cuda/capture/launch_saver.h"

#include <algorithm>
#include <ostream>
#include <set>

namespace warpsweep::cuda {
namespace {

using Kind = capture::RecordedArgument::Kind;

// The compiler's own have a dollar or a dot, and libraries leave many empty objects of one byte.
bool is_programs_variable(const CubinSymbol& symbol, const Cubin& cubin) {
  return symbol.is_variable && symbol.name.find_first_of("$.") == std::string::npos &&
         symbol.bytes > (symbol.name.starts_with("_ZN") ? 1U : 0U) && !cubin.is_set_by_loader(symbol);
}

}  // namespace

void add_reach(Snapshot& snapshot, const ProgramLaunch& launch) {
  const ProgramKernel& kernel = *launch.kernel;
  if (!kernel.code) throw capture::Refusal("the driver did not show its code");
  const Cubin cubin(kernel.code->cubin);
  for (const CubinSymbol& symbol : kernel.code->symbols) {
    Extent extent;
    if (is_programs_variable(symbol, cubin) &&
        driver().cuModuleGetGlobal(&extent.address, &extent.bytes, kernel.module, symbol.name.c_str()) == CUDA_SUCCESS)
      snapshot.add_variable(symbol.name, extent);
  }
  for (const std::string& argument : launch.arguments) {
    for_each_word(argument, [&](CUdeviceptr word) {
      if (!snapshot.add_pointer(word) && is_on_host(word))
        throw capture::Refusal("an argument points to pinned memory of the host");
    });
  }
}

LaunchSaver::LaunchSaver(const ProgramLaunch& launch, const ProgramState& program)
    : record_(*launch.kernel->record), recorded_(launch.outline()), before_(program.allocations) {
  recorded_.may_use_textures = program.has_textures || program.has_surfaces;
  capture::attempt(recorded_, [&] {
    require(driver().cuCtxSynchronize());
    add_reach(before_, launch);
    capture::KernelRecord::claim_room(before_.bytes());
    save_code(*launch.kernel, program.loaded);
    describe_arguments(launch);
  });
}

void LaunchSaver::finish(CUresult launch_result) {
  capture::attempt(recorded_, [&] {
    require(launch_result);
    require(driver().cuCtxSynchronize());
    save_memory();
  });
  record_.record_chosen(recorded_);
}

void LaunchSaver::save_code(const ProgramKernel& kernel, const LoadedCode& loaded) {
  record_.save(capture::code_file, [&](std::ostream& file) { file << kernel.code->cubin; });
  const std::string ptx = loaded.ptx_of(kernel.image_owner, Cubin(kernel.code->cubin).architecture());
  if (!ptx.empty()) record_.save(capture::ptx_file, [&](std::ostream& file) { file << ptx; });
  // The name in the source still holds when the config is pointed at that. Braces would stand for an axis.
  const std::string& name = recorded_.full_name;
  const auto has_that_name = [&](const CubinSymbol& each) { return each.is_kernel && source_name(each.name) == name; };
  if (name.find('{') == std::string::npos && std::ranges::count_if(kernel.code->symbols, has_that_name) == 1)
    recorded_.kernel = name;
}

// One allocation often holds many arrays, each of its own type. So it is cut wherever an argument points.
void LaunchSaver::describe_arguments(const ProgramLaunch& launch) {
  std::set<CUdeviceptr> cuts;
  for (const std::string& argument : launch.arguments)
    for_each_word(argument, [&](CUdeviceptr word) { cuts.insert(word); });
  std::map<CUdeviceptr, capture::RecordedArgument> parts;
  for (const auto& [start, block] : before_.blocks()) {
    const CUdeviceptr end = start + block.data.size();
    cuts.insert(end);
    for (CUdeviceptr address = start; address < end; address = *cuts.upper_bound(address)) {
      parts[address] = {.kind = Kind::buffer,
                        .name = block.variable,
                        .bytes = *cuts.upper_bound(address) - address,
                        .address = address,
                        .variable = block.variable,
                        .is_passed = false};
    }
  }

  std::vector<std::string> types = parameter_types(recorded_.symbol);
  if (types.size() != launch.arguments.size()) types.assign(launch.arguments.size(), "");
  std::map<CUdeviceptr, std::size_t> first_uses;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const std::string& bytes = launch.arguments[i];
    capture::RecordedArgument argument{.bytes = bytes.size(), .value = {bytes.begin(), bytes.end()}};
    const CUdeviceptr word = bytes.size() == sizeof(CUdeviceptr) ? item_at<CUdeviceptr>(bytes, 0) : 0;
    if (parts.contains(word)) argument = parts.extract(word).mapped();
    if (argument.has_data())
      first_uses[word] = i;
    else if (first_uses.contains(word))
      argument = {.kind = Kind::repeated, .first_use = first_uses.at(word)};
    argument.name = "arg" + std::to_string(i);
    argument.is_passed = true;
    // A pointer to nothing that was saved is no value of the type that it points to.
    if (argument.has_data() || !types[i].ends_with('*')) argument.type = types[i].substr(0, types[i].rfind('*'));
    recorded_.arguments.push_back(std::move(argument));
  }
  for (std::size_t number = 0; auto& [address, part] : parts) {
    if (part.name.empty()) part.name = "memory" + std::to_string(number++);
    recorded_.arguments.push_back(std::move(part));
  }
}

void LaunchSaver::save_memory() const {
  constexpr std::size_t chunk_bytes = 16 << 20;
  std::string chunk;
  for (std::size_t i = 0; i < recorded_.arguments.size(); ++i) {
    const capture::RecordedArgument& argument = recorded_.arguments[i];
    if (!argument.has_data()) continue;
    const auto& [start, block] = *std::prev(before_.blocks().upper_bound(argument.address));
    const std::string_view before = std::string_view(block.data).substr(argument.address - start, argument.bytes);
    const auto after_at = [&](std::size_t offset) -> const std::string& {
      chunk.resize(std::min(chunk_bytes, before.size() - offset));
      require(driver().cuMemcpyDtoH(chunk.data(), argument.address + offset, chunk.size()));
      return chunk;
    };
    record_.save(capture::data_file(i, false), [&](std::ostream& file) { file << before; });
    std::size_t equal = 0;
    while (equal < before.size() && after_at(equal) == before.substr(equal, chunk_bytes)) equal += chunk_bytes;
    if (equal >= before.size()) continue;
    record_.save(capture::data_file(i, true), [&](std::ostream& file) {
      for (std::size_t offset = 0; offset < before.size() && file; offset += chunk_bytes) file << after_at(offset);
    });
  }
}

}  // namespace warpsweep::cuda
