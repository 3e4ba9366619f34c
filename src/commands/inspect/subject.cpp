#include "commands/inspect/subject.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/table.h"
#include "base/enum_names.h"
#include "base/size_limits.h"
#include "study/catalogue.h"
#include "study/config/axis_reader.h"
#include "study/config/code_reader.h"
#include "study/model/auto_shapes.h"
#include "study/model/memory_names.h"
#include "study/model/name_usage.h"
#include "study/resolve/program_builder.h"
#include "study/resolve/resolver.h"
#include "study/resolve/space_sample.h"

namespace warpsweep {
namespace {

// With no config, --set and --memory give macros directly.
NamedValues command_line_macros(const Overrides& overrides) {
  NamedValues macros;
  for (const auto& [name, values] : axis_values_of(overrides.sets)) {
    check_identifier(name, "--set");
    if (values.size() > 1) throw InputError("--set: for a kernel file, give one value as NAME=VALUE");
    macros.emplace_back(name, Value(values.front()));
  }
  const std::vector<std::string> memory = comma_separated(overrides.memory);
  if (memory.size() > 1) throw InputError("--memory: for a kernel file, give one memory type");
  macros.emplace_back(memory_macro(memory.empty() ? Space::global : parse_space(memory.front())), Value(true));
  return macros;
}

std::vector<Subject> kernel_file_subjects(const SubjectRequest& request, const DeviceInfo& device) {
  const CodeSpec code = code_of_file(request.name, request.include_dirs, request.preludes);
  std::vector<Subject> subjects;
  for (const Shape& shape : requested_shapes(request.overrides)) {
    NamedValues macros = device_macros(device);
    std::ranges::copy(command_line_macros(request.overrides), std::back_inserter(macros));
    macros.insert(macros.end(), {{"WG_X", Value(shape[0])}, {"WG_Y", Value(shape[1])}, {"WG_Z", Value(shape[2])}});
    const Plan plan{.steps = {Launch{request.kernel, shape}}};
    Scope scope;
    subjects.push_back({"", build_program(code, macros, plan, device, scope), request.kernel, shape});
  }
  return subjects;
}

InputError too_many(std::size_t limit) {
  return InputError{fmt::format("more than {} variants; narrow them with --set and --work-group", limit)};
}

std::vector<Subject> variant_subjects(const Recipe& recipe, const Variant& variant, const DeviceInfo& device,
                                      bool knows_grid) {
  const ResolvedVariant resolved = resolve_variant(recipe, variant, device);
  if (resolved.skip_reason || !resolved.program) return {};
  std::vector<Subject> subjects;
  std::set<std::string> seen;
  for (const Launch* launch : resolved.plan.launches()) {
    if (!seen.insert(launch->kernel).second) continue;
    std::vector<std::string> words{launch->kernel, describe(named(recipe.problem, variant.problem)),
                                   recipe.memory.empty() ? "" : name_of(variant.memory),
                                   describe(named(recipe.parameters, variant.parameters))};
    std::erase(words, "");
    subjects.push_back({fmt::to_string(fmt::join(words, " ")), *resolved.program, launch->kernel, launch->work_group,
                        launch->dynamic_shared_bytes(), knows_grid ? std::optional(launch->groups) : std::nullopt});
  }
  return subjects;
}

// Stops once it has `enough`.
std::vector<Subject> first_subjects(const SubjectRequest& request, const DeviceInfo& device, bool is_live,
                                    std::size_t enough) {
  if (is_kernel_file(request.name)) return kernel_file_subjects(request, device);
  std::vector<Subject> subjects;
  std::set<std::string> other_kernels;
  std::size_t variants = 0;
  std::vector<Recipe> recipes;
  for (Study& study : overridden_studies(request)) std::ranges::move(study.recipes, std::back_inserter(recipes));
  for (const Recipe& recipe : recipes) {
    if (subjects.size() >= enough) break;
    const bool knows_grid = is_live || (!space_needs_device(recipe) && !reads_device(recipe, plan_expressions(recipe)));
    const auto visit = enough == 1 ? visit_some_variants : visit_variants;
    visit(recipe, device, [&](const Variant& variant) {
      for (Subject& subject : variant_subjects(recipe, variant, device, knows_grid)) {
        if (request.kernel.empty() || subject.kernel == request.kernel) {
          subjects.push_back(std::move(subject));
        } else {
          other_kernels.insert(subject.kernel);
        }
      }
      if (++variants > limits::variants) throw too_many(limits::variants);
      return subjects.size() < enough;
    });
  }
  if (!subjects.empty()) return subjects;
  if (request.kernel.empty()) throw InputError(fmt::format("{} launches no kernel", request.name));
  throw InputError(unknown_name("kernel", request.kernel, {other_kernels.begin(), other_kernels.end()}));
}

}  // namespace

bool is_kernel_file(const std::string& name) { return backend_for_file(name) != nullptr; }

std::vector<Study> overridden_studies(const SubjectRequest& request) {
  std::vector<Study> studies = load_studies({request.name});
  apply_overrides(studies, request.overrides);
  return studies;
}

std::vector<Shape> requested_shapes(const Overrides& overrides) {
  if (overrides.has_auto_shapes()) return auto_shapes(1);
  std::vector<Shape> shapes;
  for (const std::string& text : comma_separated(
           overrides.work_groups.empty() ? std::vector<std::string>{"32,32x4,32x8,128,256"} : overrides.work_groups)) {
    shapes.push_back(located("--work-group", [&] { return parse_shape(text); }));
  }
  return shapes;
}

std::vector<std::string> backends_of(const SubjectRequest& request) {
  if (is_kernel_file(request.name)) return Recipe{.code = code_of_file(request.name, request.include_dirs)}.backends();
  if (!request.include_dirs.empty())
    throw InputError("--include-dir is for a kernel file; a config has kernel.include_dirs");
  std::vector<std::string> backends = backend_names();
  for (const Study& study : overridden_studies(request))
    std::erase_if(backends, [&](const std::string& backend) { return !study.runs_on(backend); });
  return backends;
}

std::vector<Subject> subjects_of(const SubjectRequest& request, const DeviceInfo& device, bool is_live) {
  std::vector<Subject> subjects = first_subjects(request, device, is_live, most_subjects + 1);
  if (subjects.size() > most_subjects) throw too_many(most_subjects);
  return subjects;
}

Subject first_subject_of(const SubjectRequest& request, const DeviceInfo& device) {
  return first_subjects(request, device, false, 1).front();
}

}  // namespace warpsweep
