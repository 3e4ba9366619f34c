#include "commands/init/config_file.h"

#include <fmt/format.h>

#include "backends/table.h"
#include "base/files.h"
#include "commands/init/config_text.h"
#include "commands/init/shader_draft.h"
#include "commands/inspect/undefined_names.h"
#include "study/source/kernel_source.h"

namespace warpsweep::init {
namespace {

namespace fs = std::filesystem;

// A config's paths are joined to its folder as text, so they are made the same way.
std::string seen_from(const fs::path& config, const fs::path& path) {
  return fs::absolute(path).lexically_normal().lexically_proximate(
      fs::absolute(config).lexically_normal().parent_path());
}

// Also says whether a compiler could be asked.
std::pair<Draft, bool> draft_for(const Request& request, const HostMacros& macros, const Backend& backend) {
  const std::string& file = request.kernel_file;
  Language pasting = backend.language;
  pasting.pastes_includes = true;
  const KernelSource source = load_kernel_source({}, file, {request.include_dirs.begin(), request.include_dirs.end()},
                                                 pasting, request.preludes);
  if (!source.compiled_ending.empty() && (!pasting.is_for_shaders() || !request.preludes.empty()))
    throw LocatedError(file, "it is compiled already; a kernel's source file ends in " + kernel_endings());
  if (pasting.is_for_shaders())
    return {located(file, [&] { return draft_shaders(source, macros, backend, request.kernel_name); }), true};
  // A portable kernel is read as a .cl file, since only there does every parameter keep its name and space.
  const Language& language = (source.is_portable ? *backend_for_file("portable.cl") : backend).language;
  const auto draft_with = [&](const Tokens& undefined) {
    return located(file, [&] {
      return draft_config(guarded_definitions(macros) + source.text, language, request.kernel_name, undefined);
    });
  };
  Draft draft = draft_with({});  // First, so that a refusal does not wait for a compiler.
  const auto undefined = undefined_names(
      {.name = file, .include_dirs = request.include_dirs, .preludes = request.preludes}, macros, backend.name);
  if (undefined && !undefined->empty()) draft = draft_with(*undefined);
  return {draft, undefined.has_value()};
}

}  // namespace

Outcome write_config(const Request& request) {
  const fs::path kernel = request.kernel_file;
  const Backend* const backend = backend_for_file(kernel);
  if (backend == nullptr) throw LocatedError(kernel, "a kernel's source file ends in " + kernel_endings());
  Outcome outcome{request.out.empty() ? fs::path(kernel).replace_extension(".json") : fs::path(request.out)};
  KernelInputs inputs{.file = seen_from(outcome.config, kernel), .macros = read_host_macros(request.defines)};
  for (const std::string& folder : request.include_dirs) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored)) throw LocatedError("--include-dir", "there is no folder " + folder);
    inputs.include_dirs.push_back(seen_from(outcome.config, folder));
  }
  for (const std::string& file : request.preludes) inputs.preludes.push_back(seen_from(outcome.config, file));
  const auto [draft, was_compiled] = draft_for(request, inputs.macros, *backend);
  ConfigText config = config_text(draft, inputs);
  write_new_file(outcome.config, config.text);
  for (const StudyDraft& study : draft.studies) outcome.kernels.push_back(study.name);
  outcome.guesses = std::move(config.guesses);
  outcome.blanks = std::move(config.blanks);
  outcome.was_compiled = was_compiled;
  outcome.left_out = draft.left_out;
  return outcome;
}

}  // namespace warpsweep::init
