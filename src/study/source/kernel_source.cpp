#include "study/source/kernel_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/digest.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "base/size_limits.h"
#include "base/source_text.h"
#include "base/text.h"
#include "study/source/source_file.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

using PasteRule = std::function<bool(const SourceFile&)>;

class IncludeWalker {
 public:
  IncludeWalker(KernelSource& source, const Language& language, std::vector<fs::path> folders, PasteRule pastes)
      : source_(source), language_(language), folders_(std::move(folders)), pastes_(std::move(pastes)) {}

  std::string walk(const SourceFile& file) {
    const bool pastes = pastes_(file);
    const std::string written = file.read();
    std::string text = without_bom_or_cr(written);
    if (text != written && !open_.empty()) unclean_headers_.insert(file.identity());
    if (language_.is_for_shaders())
      text = located(file.name(), [&] { return language_.shader_files.compute_stage(text); });
    const std::string code = without_comments(text);
    note(file, text, code);
    open_.push_back(file.identity());
    std::string output = line_directive(1, file.name());
    std::string closing;
    const std::string answered = with_header_tests_answered(code, file);
    const std::vector<std::string> lines = split(pastes ? answered : text, '\n');
    const std::vector<std::string> code_lines = split(code, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto replacement = replacement_for(lines[i], code_lines[i], file, closing);
      output += pastes && replacement ? *replacement + line_directive(i + 2, file.name()) : lines[i] + "\n";
      if (output.size() > limits::source_bytes)
        throw InputError(file.name() + ": with its includes, the source passes the limit of 16 MiB");
    }
    open_.pop_back();
    return pastes ? output + closing : output;
  }

  // A library's headers get the user's file where it has the name of a standard header. One in a folder stands for
  // all of that folder.
  void walk_replaced_standard_headers(const SourceFile& main, const std::vector<std::string>& names) {
    const std::set<std::string> unread = source_.unread_headers;
    for (const std::string& name : names) {
      source_.has_computed_includes |= name.find('/') != std::string::npos && !candidates({name}, main).empty();
      include({"include", fmt::format("<{}>", name)}, main);
    }
    source_.unread_headers = unread;
  }

  // The headers that NVRTC cannot read from disk, and every file that leads to one.
  std::set<std::string> files_to_paste() {
    std::set<std::string> files;
    for (std::set<std::string> waiting = unclean_headers_; !waiting.empty();) {
      const std::string file = waiting.extract(waiting.begin()).value();
      if (files.insert(file).second) waiting.insert(includers_[file].begin(), includers_[file].end());
    }
    return files;
  }

 private:
  // What stands for a line in pasted text, if not the line itself. `closing` collects what must end the file.
  std::optional<std::string> replacement_for(const std::string& line, const std::string& code, const SourceFile& file,
                                             std::string& closing) {
    const Directive directive = read_directive(code).value_or(Directive{});
    source_.has_computed_includes |=
        directive.word == "include_next" || directive.word == "import" || directive.word == "embed";
    if (directive.word == "include" || directive.word == "include_next") return include(directive, file);
    if (directive.word == "pragma" && directive.rest == "once") {
      closing += "#endif\n";
      return fmt::format("#ifndef WS_ONCE_{0}\n#define WS_ONCE_{0}\n", digest(open_.back()));
    }
    // A #line inside a skipped block is skipped too, so each block's end needs its own.
    const bool ends_block = directive.word == "endif" || directive.word == "else" || directive.word == "elif";
    if (ends_block && !line.ends_with('\\')) return line + "\n";
    return std::nullopt;
  }

  void note(const SourceFile& file, const std::string& text, const std::string& code) {
    if (!source_.file_digests.emplace(file.name(), digest(text)).second) return;
    seen_.insert(file.identity());
    source_.digest = digest(source_.digest + text);
    std::set<std::string> identifiers = identifiers_in(code);
    // Our own headers take no macros but our own; their other names, such as `a` and `count`, would split compiles.
    if (file.name().starts_with("warpsweep/"))
      std::erase_if(identifiers,
                    [](const std::string& name) { return !name.starts_with("WS_") && !name.starts_with("WG_"); });
    source_.identifiers.merge(identifiers);
    source_.macro_uses.add_file(code);
    source_.overridden_macros.merge(macros_always_defined(code));
    source_.is_portable |= file.name().ends_with("warpsweep/portable.h");
    source_.pastes_tokens |= !file.is_embedded && code.find("##") != std::string::npos;
  }

  // What a file's search does not find shapes the code too, so deleting a header must change the file's fingerprint.
  void note_missing(const HeaderName& header, const SourceFile& from) {
    std::string& fingerprint = source_.file_digests.at(from.name());
    fingerprint = digest(fingerprint + header.path);
    source_.digest = digest(source_.digest + fingerprint);
  }

  // In the compilers' order.
  std::vector<SourceFile> candidates(const HeaderName& header, const SourceFile& from) const {
    std::vector<SourceFile> files;
    if (header.path.starts_with("warpsweep/")) files.push_back(file_at("kernels/" + header.path, true));
    if (header.is_quoted) files.push_back(file_at(from.path.parent_path() / header.path, from.is_embedded));
    for (const fs::path& folder : folders_) files.push_back(file_at(folder / header.path, false));
    std::erase_if(files, [](const SourceFile& file) { return !file.exists() || file.is_program(); });
    return files;
  }

  // Pasted text has lost its folder, so the compiler could not answer __has_include itself.
  std::string with_header_tests_answered(std::string code, const SourceFile& from) {
    constexpr std::string_view test = "__has_include";
    source_.has_computed_includes |= code.find("__has_include_next") != std::string::npos;
    for (std::size_t at = code.find(test); at != std::string::npos; at = code.find(test, at + 1)) {
      const std::size_t open = code.find_first_not_of(" \t", at + test.size());
      if (open == std::string::npos || code[open] == ')' || code[open] == '\n' || code[open] == '&') continue;
      const std::size_t line = code.rfind('\n', at) + 1;
      const auto before = read_directive(std::string_view(code).substr(line, at - line));
      if (before && before->word == "define" && before->rest.empty()) continue;  // A stand-in for old compilers.
      const auto header = code[open] == '(' ? read_header_name(std::string_view(code).substr(open + 1)) : std::nullopt;
      const std::size_t close = header ? code.find_first_of(")\n", open + header->length) : std::string::npos;
      if (!header || close == std::string::npos || code[close] != ')') {
        source_.has_computed_includes = true;
      } else if (candidates(*header, from).empty()) {
        source_.tested_headers.insert(header->path);
        note_missing(*header, from);
      } else {
        code.replace(at, close + 1 - at, fmt::format("{:{}}", "1", close + 1 - at));
      }
    }
    return code;
  }

  std::optional<std::string> include(const Directive& directive, const SourceFile& from) {
    const auto header = read_header_name(directive.rest);
    if (!header) {
      source_.has_computed_includes = true;
      return std::nullopt;
    }
    const std::vector<SourceFile> files = candidates(*header, from);
    auto found = files.begin();
    if (directive.word == "include_next")
      found = std::ranges::find(files.rbegin(), files.rend(), from.identity(), &SourceFile::identity).base();
    if (found == files.end()) {
      source_.unread_headers.insert(header->path);
      note_missing(*header, from);
      return std::nullopt;
    }
    includers_[found->identity()].insert(from.identity());
    // A file that is open already is behind its include guard, or would never end.
    if (pastes_(*found)) return std::ranges::count(open_, found->identity()) > 0 ? "" : walk(*found);
    if (!seen_.contains(found->identity())) walk(*found);
    if (found->is_embedded) return std::nullopt;
    return fmt::format("#include \"{}\"\n", fs::absolute(found->path).string());  // Pasted text has lost its folder.
  }

  KernelSource& source_;
  const Language& language_;
  std::vector<fs::path> folders_;
  PasteRule pastes_;
  std::vector<std::string> open_;
  std::set<std::string> seen_;
  std::set<std::string> unclean_headers_;
  std::map<std::string, std::set<std::string>> includers_;
};

// None where the file is source.
std::optional<KernelSource> load_compiled(const SourceFile& file, const Language& language) {
  if (file.is_embedded) return std::nullopt;
  KernelSource source{.file_name = file.name(), .compiled_ending = lowercase(file.path.extension().string())};
  const bool is_named_so = std::ranges::count(language.compiled_endings, source.compiled_ending) > 0;
  if (!is_named_so && !language.is_for_shaders()) return std::nullopt;
  // A pipe can be read only once.
  if (std::error_code ignored; !is_named_so && !is_regular_file(file.path, ignored)) return std::nullopt;
  source.text = read_file(file.path, limits::compiled_bytes);
  if (source.compiled_ending == ".ptx" && !source.text.starts_with("\177ELF"))
    source.text = without_bom_or_cr(file.read());
  source.file_digests[source.file_name] = source.digest = digest(source.text);
  if (!language.is_for_shaders()) return source;

  const ShaderFiles& shaders = language.shader_files;
  if (!shaders.is_module(file.path, source.text)) return std::nullopt;
  source.compiled_ending = language.compiled_endings.front();
  if (!shaders.outline) return source;
  const ModuleOutline& module =
      source.module.emplace(located(file.name(), [&] { return shaders.outline(source.text); }));
  source.identifiers = module.constants;
  for (const ModuleOutline::Entry& entry : module.entries) source.identifiers.insert(entry.name);
  if (module.entries.size() == 1) source.identifiers.insert(language.main_function);
  return source;
}

}  // namespace

bool KernelSource::hides_from_libraries(const std::string& macro) const {
  const auto has_prefix_of = [&](const std::string& header) {
    return macro.starts_with(uppercase(header.substr(0, header.find_first_of("/._"))) + "_");
  };
  const bool is_for_any = macro.starts_with('_') || macro == "NDEBUG" || macro.starts_with("CCCL_");
  return has_libraries && !is_for_any && std::ranges::none_of(unread_headers, has_prefix_of);
}

KernelSource load_kernel_source(const Folder& folder, const std::string& file,
                                const std::vector<fs::path>& include_dirs, const Language& language,
                                const std::vector<std::string>& preludes) {
  const SourceFile main = file_at(folder.path / file, folder.is_embedded);
  if (main.is_embedded && !main.exists()) throw InputError(fmt::format("no built-in kernel file '{}'", file));
  if (auto compiled = load_compiled(main, language)) return std::move(*compiled);
  KernelSource source{.file_name = main.name(), .has_libraries = language.has_libraries};
  std::vector<fs::path> folders = include_dirs;
  if (!main.is_embedded) {
    folders.insert(folders.begin(), main.path.parent_path());
    source.include_dirs.push_back(fs::absolute(main.path).parent_path());
  }
  for (const fs::path& path : include_dirs) source.include_dirs.push_back(fs::absolute(path));
  if (!main.is_embedded && language.pastes_includes) folders.emplace_back(".");  // PoCL looks there unasked.
  std::vector<SourceFile> files;
  std::set<std::string> pasted;
  for (const std::string& prelude : preludes)
    pasted.insert(files.emplace_back(file_at(folder.path / prelude, folder.is_embedded)).identity());
  files.push_back(main);
  const bool pastes_all = language.pastes_includes || main.is_embedded;
  IncludeWalker walker(source, language, folders,
                       [&](const SourceFile& one) { return pastes_all || pasted.contains(one.identity()); });
  const auto walk_files = [&] {
    source.text.clear();
    for (const SourceFile& each : files) source.text += walker.walk(each);
  };
  walk_files();
  if (std::set<std::string> unclean = walker.files_to_paste(); !pastes_all && !unclean.empty()) {
    pasted.merge(unclean);
    walk_files();
  }
  if (language.is_for_shaders()) language.shader_files.refuse_other_languages(main.path, source.text);
  if (!source.unread_headers.empty()) walker.walk_replaced_standard_headers(main, language.standard_headers);
  return source;
}

}  // namespace warpsweep
