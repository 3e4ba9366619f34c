#include "commands/inspect/overwriting.h"

#include <fmt/format.h>

#include <algorithm>

#include "study/config/code_reader.h"
#include "study/input_files.h"
#include "study/resolve/space_sample.h"

namespace warpsweep {
namespace {

void add_files_of(const Recipe& recipe, const DeviceInfo& device, InputFiles& inputs) {
  for (const std::string& backend : recipe.backends()) {
    inputs.add(recipe.code, backend);
    inputs.add(recipe.verify.code, backend);
  }
  std::size_t variants = 0;
  visit_some_variants(recipe, device, [&](const Variant& variant) {
    const ResolvedVariant resolved = resolve_variant(recipe, variant, device);
    inputs.add(resolved);
    if (recipe.verify.has_reference() && !resolved.skip_reason) inputs.add(resolve_reference(recipe, variant, device));
    return ++variants < most_subjects;
  });
}

InputFiles inputs_of(const SubjectRequest& request, const DeviceInfo& device) {
  InputFiles inputs;
  if (is_kernel_file(request.name)) {
    inputs.add(code_of_file(request.name, request.include_dirs), device.backend);
    return inputs;
  }
  for (const Study& study : overridden_studies(request)) {
    for (const std::string& file : study.config_files) inputs.fingerprints[file];
    for (const Recipe& recipe : study.recipes) add_files_of(recipe, device, inputs);
  }
  return inputs;
}

}  // namespace

void refuse_to_overwrite_input(const std::filesystem::path& output, const SubjectRequest& request,
                               const DeviceInfo& device) {
  std::error_code ignored;
  if (!exists(output, ignored)) return;
  const InputFiles inputs = inputs_of(request, device);
  if (std::ranges::any_of(inputs.fingerprints,
                          [&](const auto& file) { return std::filesystem::equivalent(file.first, output, ignored); }))
    throw InputError(fmt::format("--out: {} is an input of this command; name another file", output.string()));
  if (inputs.may_be_more) {
    throw InputError(fmt::format(
        "--out: {} exists, and may be a header that a macro or an option names; delete it or name another file",
        output.string()));
  }
}

}  // namespace warpsweep
