#include "commands/tune/kernel_code.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cstring>

#include "backends/table.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "study/config/code_reader.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// The headers are pasted in from their copies, so that the capture can be moved.
void read_source(KernelCode& code, const capture::RecordedLaunch& launch, const fs::path& folder,
                 const fs::path& copies) {
  const Language& language = backend_named(launch.backend).language;
  std::vector<fs::path> include_dirs{launch.working_folder};
  for (const std::string& option : separate_options(launch.options)) {
    if (const auto named = folder_named_by(trimmed(option))) {
      include_dirs.insert(include_dirs.end() - 1, fs::path(launch.working_folder) / *named);
    } else {
      code.options += option;
    }
  }
  code.options = trimmed(code.options);
  std::vector<fs::path> copied_dirs;
  for (const fs::path& each : include_dirs)
    create_directories(copied_dirs.emplace_back(copies / each.lexically_normal().relative_path()));
  const KernelSource source = load_kernel_source({folder}, code.file, copied_dirs, language);
  if (source.file_digests.size() > 1)
    write_atomically(folder / code.file, boost::erase_all_copy(source.text, copies.string()));
  if (source.has_computed_includes) {
    code.include_dirs = include_dirs;
  } else {
    code.traits = traits_of_opencl_c(source.text, code.options, launch.kernel, language);
  }
}

std::optional<KernelTraits> traits_of_binary(const capture::RecordedLaunch& launch, const fs::path& file) {
  std::vector<std::size_t> offsets;
  for (const capture::RecordedArgument& argument : launch.arguments) {
    if (argument.is_passed) offsets.push_back(argument.offset);
  }
  try {
    const auto listing = backend_named(launch.backend).disassemble(read_file(file, UINT64_MAX), launch.symbol);
    return listing ? traits_of_machine_code(*listing, launch.architecture, offsets) : std::nullopt;
  } catch (const NoDeviceError&) {
    return std::nullopt;
  }
}

}  // namespace

KernelCode take_code(const capture::Store& store, const std::string& id, const capture::RecordedLaunch& launch,
                     const fs::path& folder) {
  const Backend& backend = backend_named(launch.backend);
  KernelCode code{.file = "kernel" + launch.code_ending,
                  .is_source = std::ranges::count(backend.language.source_endings, launch.code_ending) > 0};
  const fs::path ptx = folder / "kernel.ptx";
  copy_file(store.code_of(id), folder / code.file);
  if (exists(store.ptx_of(id))) copy_file(store.ptx_of(id), ptx);
  if (backend.complete_capture) backend.complete_capture(launch, folder);
  code.has_ptx = exists(ptx);
  if (code.is_source) read_source(code, launch, folder, store.headers_of(id));
  if (code.has_ptx) code.traits = traits_of_ptx(read_file(ptx, UINT64_MAX), launch.symbol);
  if (!code.is_source && !code.traits) code.traits = traits_of_binary(launch, folder / code.file);
  return code;
}

std::optional<std::size_t> buffer_at(const capture::RecordedLaunch& launch, ArgumentPlace place) {
  if (place.argument >= launch.arguments.size()) return std::nullopt;
  const capture::RecordedArgument& argument = launch.arguments[place.argument];
  if (argument.has_data()) return place.argument;
  if (argument.kind == capture::RecordedArgument::Kind::repeated) return argument.first_use;
  std::uint64_t address = 0;
  if (place.offset + sizeof address > argument.value.size()) return std::nullopt;
  std::memcpy(&address, &argument.value[place.offset], sizeof address);
  const auto found = std::ranges::find(launch.arguments, address, &capture::RecordedArgument::address);
  if (address == 0 || found == launch.arguments.end()) return std::nullopt;
  return found - launch.arguments.begin();
}

std::set<std::size_t> buffers_at(const capture::RecordedLaunch& launch, const std::set<ArgumentPlace>& places) {
  std::set<std::size_t> buffers;
  for (const ArgumentPlace place : places) {
    if (const auto buffer = buffer_at(launch, place)) buffers.insert(*buffer);
  }
  return buffers;
}

}  // namespace warpsweep
