#include "commands/tune/kernel_code.h"

#include <fmt/format.h>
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

struct ReadUnit {
  SourceText source;  // With its headers pasted in from their copies, so that the capture can be moved.
  bool has_headers = false;
  std::vector<fs::path> include_dirs;  // Only where a macro names a header.
};

// `file` holds the unit's text.
ReadUnit read_unit(const capture::SourceUnit& unit, const fs::path& file, const fs::path& copies,
                   const Language& language) {
  std::string options;
  std::vector<fs::path> include_dirs{unit.working_folder};
  for (const std::string& option : separate_options(unit.options)) {
    if (const auto named = folder_named_by(trimmed(option))) {
      include_dirs.insert(include_dirs.end() - 1, fs::path(unit.working_folder) / *named);
    } else {
      options += option;
    }
  }
  std::vector<fs::path> copied_dirs;
  for (const fs::path& each : include_dirs)
    create_directories(copied_dirs.emplace_back(copies / each.lexically_normal().relative_path()));
  const KernelSource source = load_kernel_source({file.parent_path()}, file.filename(), copied_dirs, language);
  if (!source.has_computed_includes) include_dirs.clear();
  return {{boost::erase_all_copy(source.text, copies.string()), trimmed(options)},
          source.file_digests.size() > 1,
          include_dirs};
}

// Those of a linked binary are kept beside it, only to be read.
void read_sources(KernelCode& code, const capture::RecordedLaunch& launch, const fs::path& folder,
                  const fs::path& copies) {
  const Language& language = backend_named(launch.backend).language;
  std::vector<SourceText> sources;
  bool is_whole = true;
  for (const capture::SourceUnit& unit : launch.units) {
    const fs::path file =
        folder /
        (code.is_source ? code.file : fmt::format("unit{}{}", sources.size() + 1, language.source_endings.front()));
    write_atomically(file, unit.text);
    const ReadUnit read = read_unit(unit, file, copies, language);
    if (read.has_headers) write_atomically(file, read.source.text);
    if (code.is_source) std::tie(code.options, code.include_dirs) = std::tie(read.source.options, read.include_dirs);
    is_whole &= read.include_dirs.empty();
    sources.push_back(read.source);
  }
  if (is_whole) code.traits = traits_of_opencl_c(sources, launch.kernel, language);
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
                  .is_source = std::ranges::count(backend.language.source_endings, launch.code_ending) > 0,
                  .options = launch.binary_options};
  const fs::path ptx = folder / "kernel.ptx";
  copy_file(store.code_of(id), folder / code.file);
  if (exists(store.ptx_of(id))) copy_file(store.ptx_of(id), ptx);
  if (backend.complete_capture) backend.complete_capture(launch, folder);
  code.has_ptx = exists(ptx);
  if (!launch.units.empty()) read_sources(code, launch, folder, store.headers_of(id));
  if (code.has_ptx) code.traits = traits_of_ptx(read_file(ptx, UINT64_MAX), launch.symbol);
  if (backend.disassemble && !code.traits) code.traits = traits_of_binary(launch, folder / code.file);
  return code;
}

std::optional<std::size_t> buffer_at(const capture::RecordedLaunch& launch, ArgumentPlace place) {
  if (place.argument >= launch.arguments.size()) return std::nullopt;
  const capture::RecordedArgument& argument = launch.arguments[place.argument];
  if (argument.has_data()) return place.argument;
  if (argument.kind == capture::RecordedArgument::Kind::repeated ||
      argument.kind == capture::RecordedArgument::Kind::part)
    return buffer_at(launch, {argument.first_use});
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
