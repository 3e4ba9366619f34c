#include "study/config/code_reader.h"

#include <fmt/format.h>

#include "base/enum_names.h"
#include "study/source/source_text.h"

namespace warpsweep {
namespace {

std::vector<JsonNode> options_for(const JsonNode& kernel, Backend backend) {
  const auto options = kernel.find("options");
  if (!options || !options->is_object()) return kernel.items_at("options");
  options->allow_keys({"cuda", "opencl"});
  return options->items_at(name_of(backend));
}

// One item may hold several options, and a folder's name may have spaces: so only a dash with a name starts the next.
std::vector<std::string> separate_options(const std::string& text) {
  std::vector<std::string> options(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_option = i > 0 && i + 1 < text.size() && (text[i - 1] == ' ' || text[i - 1] == '\t') &&
                               text[i] == '-' && (text[i + 1] == '-' || is_identifier_char(text[i + 1]));
    if (starts_option) options.emplace_back();
    options.back() += text[i];
  }
  return options;
}

// What follows -I or --include-path; none for any other option.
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

void add_backend(CodeSpec& code, Backend backend, const JsonNode& file, const JsonNode& kernel, const Folder& folder) {
  std::vector<std::filesystem::path> include_dirs;
  for (const JsonNode& item : kernel.items_at("include_dirs")) {
    std::error_code ignored;
    if (!is_directory(include_dirs.emplace_back(folder.path / item.text()), ignored)) {
      throw item.error(fmt::format("there is no folder {}", include_dirs.back().string()));
    }
  }
  const CompilerOptions options = read_options(options_for(kernel, backend));
  for (const std::string& path : options.include_dirs) include_dirs.push_back(folder.path / path);
  code.options[backend] = options.others;
  KernelSource& source = code.sources[backend];
  source = located(file.where(), [&] { return load_kernel_source(folder, file.text(), include_dirs, backend); });
  source.has_computed_includes |= options.others_name_headers;
}

}  // namespace

CodeSpec read_code(const JsonNode& file, const JsonNode& kernel, const Folder& folder) {
  CodeSpec code;
  if (file.is_object()) {
    file.allow_keys({"cuda", "opencl"});
    for (const auto& [key, path] : file.members())
      add_backend(code, parse_enum<Backend>("back end", key), path, kernel, folder);
    if (code.sources.empty()) throw file.error("name a file for 'cuda', for 'opencl' or for both");
    return code;
  }
  const std::string name = lowercase(file.text());
  if (!name.ends_with(".cu") && !name.ends_with(".cl")) {
    throw file.error(fmt::format(
        R"(the language of '{0}' is unclear: end its name in .cl or .cu, or write {{"cuda": "{0}"}} or {{"opencl": "{0}"}})",
        file.text()));
  }
  if (name.ends_with(".cl")) add_backend(code, Backend::opencl, file, kernel, folder);
  if (name.ends_with(".cu") || code.sources.at(Backend::opencl).is_portable)
    add_backend(code, Backend::cuda, file, kernel, folder);
  return code;
}

}  // namespace warpsweep
