#include "study/catalogue.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/embedded.h"
#include "base/files.h"
#include "base/size_limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "study/config/study_reader.h"
#include "study/t1/reader.h"

namespace warpsweep {
namespace {

constexpr std::string_view config_prefix = "configs/";
constexpr std::string_view config_suffix = ".json";

std::vector<std::string> built_in_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with(config_prefix) || file.path.ends_with(".schema.json")) continue;
    names.emplace_back(
        file.path.substr(config_prefix.size(), file.path.size() - config_prefix.size() - config_suffix.size()));
  }
  std::ranges::sort(names, {}, [](const std::string& name) { return split(name, '/'); });
  return names;
}

struct ConfigFile {
  JsonNode root;
  std::string default_name;
  std::string identity;
  Folder folder;
};

ConfigFile open_built_in(const std::string& name) {
  const std::filesystem::path path = fmt::format("{}{}{}", config_prefix, name, config_suffix);
  return {JsonNode::parse(embedded_text(path.string()).value_or(""), path), name, name, {path.parent_path(), true}};
}

// A built-in name wins, so that a script means the same in every folder. "./workgroup" reaches a file.
ConfigFile open_config(const std::string& name, const std::filesystem::path& base) {
  const std::vector<std::string> built_in = built_in_names();
  if (std::ranges::find(built_in, name) != built_in.end()) return open_built_in(name);
  if (name == "-")
    return {JsonNode::parse(read_file("/dev/stdin", limits::config_bytes), "standard input"), "study", name, {}};
  const std::filesystem::path path = base / name;
  std::error_code ignored;
  if (!path.has_extension() && !is_regular_file(path, ignored)) {
    throw InputError(unknown_name("study", name, built_in) + " ('warpsweep list' describes them)");
  }
  if (backend_for_file(path)) {
    throw InputError(
        fmt::format("{0} is a kernel, not a config; 'warpsweep init {0}' writes a config for it", path.string()));
  }
  return {JsonNode::parse(read_file(path, limits::config_bytes), path),
          valid_utf8(path.stem()),
          weakly_canonical(path, ignored),
          {path.parent_path()}};
}

class StudyLoader {
 public:
  void load(const std::string& name, const std::filesystem::path& base) {
    const ConfigFile file = open_config(name, base);
    if (std::ranges::find(open_, file.identity) != open_.end())
      throw file.root.error("the list of studies includes itself");
    if (!loaded_.insert(file.identity).second) return;
    if (!file.folder.is_embedded) files.insert(file.identity);
    open_.push_back(file.identity);
    load(file.root, file.default_name, file.folder);
    open_.pop_back();
  }

  std::vector<Study> studies;
  std::set<std::string> files;

 private:
  void load(const JsonNode& config, const std::string& default_name, const Folder& folder) {
    if (is_t1(config)) {
      add(read_t1_study(config, default_name, folder));
      return;
    }
    if (!config.find("studies")) {
      add(read_study(config, default_name, folder));
      return;
    }
    check_config_version(config);
    config.allow_keys({"$schema", "version", "name", "description", "studies"});
    if (open_.size() > limits::nesting)
      throw config.error(fmt::format("nested deeper than the limit of {}", limits::nesting));
    const std::vector<JsonNode> parts = config.items_at("studies");
    if (parts.empty()) throw config.at("studies").error("the list is empty");
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].is_text()) {
        located(parts[i].where(), [&] { load(parts[i].text(), folder.path); });
      } else {
        load(parts[i], fmt::format("{}/{}", default_name, i + 1), folder);
      }
    }
  }

  void add(Study study) {
    const auto twin = std::ranges::find(studies, study.name, &Study::name);
    if (twin != studies.end()) {
      throw LocatedError(study.file_name, fmt::format("the study of {} is named '{}' too; give one another 'name'",
                                                      twin->file_name, study.name));
    }
    studies.push_back(std::move(study));
  }

  std::vector<std::string> open_;
  std::set<std::string> loaded_;
};

}  // namespace

std::vector<CatalogueEntry> built_in_studies() {
  std::vector<CatalogueEntry> entries;
  for (const std::string& name : built_in_names()) {
    const JsonNode config = open_built_in(name).root;
    CatalogueEntry& entry = entries.emplace_back(CatalogueEntry{name, config.at("description").text()});
    for (const JsonNode& part : config.items_at("studies")) entry.parts.push_back(part.text());
  }
  return entries;
}

std::vector<Study> load_studies(const std::vector<std::string>& names) {
  StudyLoader loader;
  for (const std::string& name : names) loader.load(name, "");
  for (Study& study : loader.studies) study.config_files = loader.files;
  return std::move(loader.studies);
}

}  // namespace warpsweep
