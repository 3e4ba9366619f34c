#include "commands/inspect/input_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/size_limits.h"
#include "study/catalogue.h"
#include "study/config/json_node.h"
#include "study/resolve/resolver.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

struct InputFiles {
  std::set<fs::path> paths;
  bool may_be_more = false;

  void add_source(const KernelSource& source) {
    for (const auto& [name, fingerprint] : source.file_digests) paths.insert(name);
    may_be_more |= source.has_computed_includes;
  }

  void add_variant(const ResolvedVariant& variant) {
    for (const Buffer& buffer : variant.plan.buffers) paths.insert(buffer.fill.path);
    may_be_more |= variant.program && !variant.program->key_covers_all_includes;
  }

  void add_study(const Study& study, const DeviceInfo& device) {
    for (const CodeSpec* code : {&study.code, &study.verify.code}) {
      for (const auto& [backend, source] : code->sources) add_source(source);
    }
    for (const std::vector<Variant>& problem : variants_by_problem(study, device)) {
      for (const Variant& variant : problem) {
        const ResolvedVariant resolved = resolve_variant(study, variant, device);
        add_variant(resolved);
        if (study.verify.has_reference() && !resolved.skip_reason)
          add_variant(resolve_reference(study, variant, device));
      }
    }
  }

  void add_config(const std::string& name, const fs::path& folder) {
    const fs::path path = folder / name;
    if (std::ranges::count(built_in_studies(), name, &CatalogueEntry::name) > 0 || !paths.insert(path).second) return;
    std::error_code ignored;
    if (is_regular_file(path, ignored))  // A pipe has been read already.
      add_listed_configs(JsonNode::parse(read_file(path, limits::config_bytes), path), path.parent_path());
  }

  void add_listed_configs(const JsonNode& config, const fs::path& folder) {
    for (const JsonNode& part : config.items_at("studies"))
      part.is_text() ? add_config(part.text(), folder) : add_listed_configs(part, folder);
  }
};

}  // namespace

void refuse_to_overwrite_input(const fs::path& output, const SubjectRequest& request, const DeviceInfo& device) {
  std::error_code ignored;
  if (!exists(output, ignored)) return;
  InputFiles inputs;
  if (is_kernel_file(request.name)) {
    inputs.add_source(load_kernel_source({}, request.name, {}, device.backend));
  } else {
    for (const Study& study : overridden_studies(request)) inputs.add_study(study, device);
    inputs.add_config(request.name, "");
  }
  if (std::ranges::any_of(inputs.paths, [&](const fs::path& path) { return equivalent(path, output, ignored); }))
    throw InputError(fmt::format("--out: {} is an input of this command; name another file", output.string()));
  if (inputs.may_be_more) {
    throw InputError(fmt::format(
        "--out: {} exists, and may be a header that a macro or an option names; delete it or name another file",
        output.string()));
  }
}

}  // namespace warpsweep
