#include "study/config/code_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/enum_names.h"
#include "base/source_text.h"
#include "study/source/source_file.h"

namespace warpsweep {
namespace {

// Of a key that has one list for all languages, or one for each.
std::vector<JsonNode> items_for(const JsonNode& kernel, const std::string& key, const Backend& backend) {
  const auto node = kernel.find(key);
  if (!node || !node->is_object()) return kernel.items_at(key);
  node->allow_keys(language_names());
  return node->items_at(backend.language.name);
}

struct CompilerOptions {
  std::vector<std::string> include_dirs;
  std::vector<Expression> others;
  bool others_name_headers = false;
};

// Takes the folders out of the options, so that their headers are read and their paths start at the config.
CompilerOptions read_options(const std::vector<JsonNode>& items) {
  CompilerOptions options;
  for (auto item = items.begin(); item != items.end(); ++item) {
    std::string text = item->text();
    if (folder_named_by(trimmed(separate_options(text).back())) == "" && item + 1 != items.end())
      text += " " + (++item)->text();
    std::string others;
    for (const std::string& option : separate_options(text)) {
      const std::string folder = folder_named_by(trimmed(option)).value_or("");
      if (folder.empty() || folder.find('{') != std::string::npos) {
        others += option;
      } else {
        options.include_dirs.push_back(folder);
      }
    }
    options.others_name_headers |= may_name_headers(others);
    options.others.push_back(parse_template(trimmed(others), item->where()));
  }
  return options;
}

void add_backend(CodeSpec& code, const Backend& backend, const JsonNode& file, const JsonNode& kernel,
                 const Folder& folder) {
  std::vector<std::filesystem::path> include_dirs;
  for (const JsonNode& item : kernel.items_at("include_dirs")) {
    std::error_code ignored;
    if (!is_directory(include_dirs.emplace_back(folder.path / item.text()), ignored)) {
      throw item.error(fmt::format("there is no folder {}", include_dirs.back().string()));
    }
  }
  const CompilerOptions options = read_options(items_for(kernel, "options", backend));
  for (const std::string& path : options.include_dirs) include_dirs.push_back(folder.path / path);
  code.options[backend.name] = options.others;
  std::vector<std::string> preludes;
  for (const JsonNode& item : items_for(kernel, "prelude", backend)) {
    if (!file_at(folder.path / preludes.emplace_back(item.text()), folder.is_embedded).exists())
      throw item.error(fmt::format("there is no file {}", (folder.path / item.text()).string()));
  }
  KernelSource& source = code.sources[backend.name];
  source = located(file.where(),
                   [&] { return load_kernel_source(folder, file.text(), include_dirs, backend.language, preludes); });
  source.has_computed_includes |= options.others_name_headers;
}

std::vector<const Backend*> other_backends_of(const KernelSource& source, const Backend& own) {
  std::vector<const Backend*> others;
  for (const Backend& backend : all_backends()) {
    const bool takes_it =
        backend.language.name == own.language.name || (source.is_portable && backend.takes_portable_files);
    if (&backend != &own && takes_it) others.push_back(&backend);
  }
  return others;
}

}  // namespace

std::optional<std::string> folder_named_by(const std::string& option) {
  for (const std::string_view flag : {"-I", "--include-path"}) {
    if (!option.starts_with(flag)) continue;
    std::string folder = trimmed(option.substr(flag.size()));
    if (folder.starts_with('=')) folder.erase(0, 1);
    if (folder.size() > 1 && folder.starts_with('"') && folder.ends_with('"'))
      return folder.substr(1, folder.size() - 2);
    return folder;
  }
  return std::nullopt;
}

CodeSpec read_code(const JsonNode& file, const JsonNode& kernel, const Folder& folder) {
  CodeSpec code;
  if (file.is_object()) {
    file.allow_keys(language_names());
    for (const Backend& backend : all_backends()) {
      if (const auto path = file.find(backend.language.name)) add_backend(code, backend, *path, kernel, folder);
    }
    if (code.sources.empty()) throw file.error("name a file for " + listed(language_names(), "or"));
    return code;
  }
  std::set<std::string> languages;
  for (const JsonNode& path : file.items()) {
    const Backend* const own = backend_for_file(folder.path / path.text());
    if (!own) {
      throw path.error(
          fmt::format(R"(the language of '{0}' is unclear: end its name in {1}, or write {{"{2}": "{0}"}})",
                      path.text(), kernel_endings(), language_names().front()));
    }
    if (!languages.insert(own->language.name).second) throw path.error("name one file for each language");
    add_backend(code, *own, path, kernel, folder);
    for (const Backend* other : other_backends_of(code.sources.at(own->name), *own)) {
      if (!code.sources.contains(other->name)) add_backend(code, *other, path, kernel, folder);
    }
  }
  if (code.sources.empty()) throw file.error("name a file");
  return code;
}

std::optional<std::string> default_kernel_name(const CodeSpec& code) {
  const Language& language = backend_named(code.sources.begin()->first).language;
  return language.is_for_shaders() && !has_several_languages(code) ? std::optional(language.main_function)
                                                                   : std::nullopt;
}

bool has_several_languages(const CodeSpec& code) {
  std::set<std::string> names;
  for (const auto& [backend, source] : code.sources) names.insert(backend_named(backend).language.name);
  return names.size() > 1;
}

std::string read_compiler(const JsonNode& kernel, const CodeSpec& code) {
  const auto node = kernel.find("compiler");
  if (!node) return "";
  std::vector<std::string> valid;
  for (const auto& [backend, source] : code.sources) {
    for (const Toolchain& toolchain : backend_named(backend).toolchains) {
      if (toolchain.is_selectable && source.compiled_ending.empty()) valid.push_back(toolchain.name);
    }
  }
  const std::string name = lowercase(trimmed(node->text()));
  if (valid.empty()) throw node->error("this kernel's file has no choice of compilers");
  if (std::ranges::count(valid, name) == 0) throw node->error(unknown_name("compiler", name, valid));
  return name;
}

void read_ptx(const JsonNode& kernel, const Folder& folder, CodeSpec& code) {
  const auto node = kernel.find("ptx");
  const auto is_compiled = [](const auto& entry) { return !entry.second.compiled_ending.empty(); };
  if (!node || std::ranges::none_of(code.sources, is_compiled)) return;
  const Backend* const backend = backend_for_file(node->text());
  if (backend == nullptr || !lowercase(node->text()).ends_with(".ptx")) throw node->error("name a .ptx file");
  const KernelSource source =
      located(node->where(), [&] { return load_kernel_source(folder, node->text(), {}, backend->language); });
  code.ptx = source.text;
  code.ptx_digest = source.digest;
}

void refuse_idle_prelude(const JsonNode& kernel, const CodeSpec& code) {
  const auto is_source = [](const auto& entry) { return entry.second.compiled_ending.empty(); };
  if (!kernel.items_at("prelude").empty() && std::ranges::none_of(code.sources, is_source))
    throw kernel.at("prelude").error("the kernel's file is compiled already, so nothing can be put before it");
}

CodeSpec code_of_file(const std::string& file, const std::vector<std::string>& include_dirs,
                      const std::vector<std::string>& preludes) {
  const Backend& own = *backend_for_file(file);
  CodeSpec code;
  const auto add = [&](const Backend& backend) -> const KernelSource& {
    code.options[backend.name];
    return code.sources[backend.name] =
               load_kernel_source({}, file, {include_dirs.begin(), include_dirs.end()}, backend.language, preludes);
  };
  for (const Backend* other : other_backends_of(add(own), own)) add(*other);
  return code;
}

}  // namespace warpsweep
