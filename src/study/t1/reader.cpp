#include "study/t1/reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/enum_names.h"
#include "study/config/study_reader.h"
#include "study/t1/translation.h"

namespace warpsweep {
namespace {

// Kernel Tuner also looks one folder up, and published files rely on that.
std::string t1_kernel_file(const std::string& file, const std::filesystem::path& folder) {
  std::error_code ignored;
  const std::filesystem::path above = std::filesystem::path("..") / file;
  return !exists(folder / file, ignored) && exists(folder / above, ignored) ? above.string() : file;
}

std::string t1_kernel_name(const JsonNode& kernel, const T1Translation& translation) {
  std::string written = kernel.at("KernelName").text();
  std::vector<std::string> types;
  for (const JsonNode& type : kernel.items_at("KernelTypeNames")) types.push_back(type.text());
  if (!types.empty()) written += fmt::format("<{}>", fmt::join(types, ", "));

  std::string name;
  for (auto start = written.begin(); start != written.end();) {
    const auto end = std::max(std::find_if_not(start, written.end(), is_identifier_char), start + 1);
    const std::string word(std::exchange(start, end), end);
    name += translation.values_of(word) ? "{" + word + "}" : word;
  }
  return name;
}

void translate_t1_code(const JsonNode& kernel, T1Translation& translation) {
  const JsonNode file = kernel.at("KernelFile");
  translation.put("kernel.file." + translation.backend->name, t1_kernel_file(file.text(), translation.folder), file);
  translation.put("kernel.name", t1_kernel_name(kernel, translation), kernel.at("KernelName"));
  std::size_t count = 0;
  for (const JsonNode& option : kernel.items_at("CompilerOptions"))
    translation.put(fmt::format("kernel.options[{}]", count++), option.text(), option);
  // Also those in the kernel's name, which a config of ours would leave out.
  for (const auto& [name, values] : translation.parameters) translation.config["kernel"]["macros"].push_back(name);
}

// These say how to tune, not what. None of them can make a row wrong.
void warn_of_t1_tuner_settings(const JsonNode& document, const JsonNode& kernel, T1Translation& translation) {
  const auto advise = [&](const JsonNode& parent, const std::string& key, const std::string& advice) {
    if (const auto node = parent.find(key)) translation.warn(*node, "this key is ignored; " + advice);
  };
  advise(document, "Search", "--search sets the strategy, and by default every variant is measured");
  advise(document, "Budget", "--budget and --time-budget limit a run");
  advise(kernel, "Device", "--device picks the device");
  advise(kernel, "SimulationInput", "every time is measured, none is replayed");
  if (const auto profiling = kernel.find("Profiling"); profiling && profiling->value().truthy())
    advise(kernel, "Profiling", "--counters reads hardware counters");
  if (const auto general = document.find("General"))
    advise(*general, "OutputFile", "results go to --out, and 'report --format t4' prints them as T4");
  translation.warn_of_other_keys(
      document, {"$schema", "General", "ConfigurationSpace", "KernelSpecification", "Search", "Budget"});
  translation.warn_of_other_keys(
      kernel, {"Language", "KernelName", "KernelFile", "KernelTypeNames", "CompilerOptions", "GlobalSize", "LocalSize",
               "GlobalSizeType", "ProblemSize", "GridDivX", "GridDivY", "GridDivZ", "SharedMemory", "Arguments",
               "ReferenceArguments", "SimulationInput", "BenchmarkName", "Device", "Profiling"});
}

}  // namespace

bool is_t1(const JsonNode& document) {
  return document.find("KernelSpecification") || document.find("ConfigurationSpace");
}

Study read_t1_study(const JsonNode& document, const std::string& name, const Folder& folder) {
  const JsonNode kernel = document.at("KernelSpecification");
  T1Translation translation{.folder = folder.path,
                            .backend = &backend_named(t1_choice(kernel, "Language", t1_languages(), "")),
                            .is_kernel_tuners = kernel.find("ProblemSize").has_value()};
  translate_t1_space(document.at("ConfigurationSpace"), translation);
  translate_t1_code(kernel, translation);
  translate_t1_launch(kernel, translation);
  translate_t1_arguments(kernel, translation);
  warn_of_t1_tuner_settings(document, kernel, translation);

  const JsonNode config = JsonNode::parse(translation.config.dump(), document.where());
  Study study = read_study(config.translated_from(std::move(translation.origins)), name, folder);
  Recipe& recipe = study.recipes.front();
  for (Axis& axis : recipe.parameters) axis.is_real = translation.real_parameters.contains(axis.name);
  recipe.kernel_places_buffers = true;  // T1 cannot make a memory type depend on a parameter.
  study.config_json = document.dump();
  std::ranges::move(translation.warnings, std::back_inserter(recipe.warnings));
  return study;
}

}  // namespace warpsweep
