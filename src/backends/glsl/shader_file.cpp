#include "backends/glsl/shader_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep::glsl {
namespace {

enum class Notation { glsl, hlsl, slang, wgsl };

std::optional<Notation> notation_by_ending(const std::filesystem::path& file) {
  const std::string ending = lowercase(file.extension().string());
  if (ending == ".hlsl") return Notation::hlsl;
  if (ending == ".slang") return Notation::slang;
  return ending == ".wgsl" ? std::optional(Notation::wgsl) : std::nullopt;
}

std::string without_blanks(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c <= ' '; });
  return text;
}

// GLSL comes first, since a header that serves several languages has the marks of all.
std::optional<Notation> notation_of(const std::filesystem::path& file, const std::string& code) {
  const std::string packed = without_blanks(code);
  const std::optional<Notation> named = notation_by_ending(file);
  if (mentions(packed, {"#version", "local_size_x"})) return Notation::glsl;
  if (mentions(packed, {"@compute", "@workgroup_size("})) return Notation::wgsl;
  if (mentions(lowercase(packed), {"[numthreads(", ",numthreads("})) {
    const auto imports = [](const std::string& line) { return trimmed(line).starts_with("import "); };
    const bool is_slang = named == Notation::slang || std::ranges::any_of(split(code, '\n'), imports) ||
                          (named != Notation::hlsl && mentions(packed, {"[shader("}));
    return is_slang ? Notation::slang : Notation::hlsl;
  }
  return mentions(packed, {"gl_GlobalInvocationID", "gl_LocalInvocationI", "gl_WorkGroupID"}) ? Notation::glsl : named;
}

// Of HLSL or Slang: the function after the first [numthreads].
std::string entry_in(const std::string& code) {
  const std::size_t type = code.find("void", lowercase(code).find("numthreads"));
  if (type == std::string::npos) return "main";
  const std::string name = trimmed(code.substr(type + 4, code.find('(', type) - type - 4));
  return is_identifier(name) ? name : "main";
}

std::string shell_word(const std::filesystem::path& file) {
  const auto is_safe = [](char c) { return is_identifier_char(c) || c == '.' || c == '/' || c == '-'; };
  if (std::ranges::all_of(file.string(), is_safe)) return file;
  return fmt::format("'{}'", fmt::join(split(file.string(), '\''), R"('\'')"));
}

// The stage that a line starts: Godot's #[compute], or the "#type compute" and "#shader compute" of other engines.
std::optional<std::string> stage_marked_by(const std::string& line) {
  const auto [word, rest] = read_directive(line).value_or(Directive{});
  if (word.empty() && rest.starts_with('[') && rest.ends_with(']')) return trimmed(rest.substr(1, rest.size() - 2));
  return word == "type" || word == "shader" || word == "stage" ? std::optional(lowercase(rest)) : std::nullopt;
}

bool has_magic_number(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

bool is_source(const std::filesystem::path& file, std::string_view bytes) {
  // SPIR-V as text names its variables as GLSL does.
  if (bytes.find('\0') != std::string_view::npos || bytes.find("OpCapability") != std::string_view::npos) return false;
  const std::string code = without_comments(bytes);
  const std::size_t start = code.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  const bool is_config = start != std::string::npos && code[start] == '{';
  return !is_config && notation_of(file, code);
}

}  // namespace

bool is_shader(const std::filesystem::path& file, std::string_view bytes) {
  return has_magic_number(bytes) || notation_by_ending(file) || is_source(file, bytes);
}

bool is_module(const std::filesystem::path& file, std::string_view bytes) {
  return has_magic_number(bytes) || (lowercase(file.extension().string()) == ".spv" && !is_source(file, bytes));
}

std::string compute_stage(const std::string& text) {
  std::vector<std::string> lines = split(text, '\n');
  const std::vector<std::string> code_lines = split(without_comments(text), '\n');
  std::vector<std::string> stages;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto stage = stage_marked_by(code_lines[i]);
    if (stage) stages.push_back(*stage);
    // Godot puts the macros of the chosen version in place of the second.
    const bool is_mark = stage || trimmed(code_lines[i]) == "#VERSION_DEFINES";
    // A comment may run across a marker, so a file with stages loses its comments.
    if (!stages.empty()) lines[i] = is_mark || stages.back() != "compute" ? "" : code_lines[i];
  }
  if (!stages.empty() && std::ranges::count(stages, "compute") == 0)
    throw InputError(fmt::format("it has no compute stage, only {}", listed(stages)));
  return fmt::to_string(fmt::join(lines, "\n"));
}

void refuse_other_languages(const std::filesystem::path& file, const std::string& text) {
  const std::string code = without_comments(text);
  const Notation notation = notation_of(file, code).value_or(Notation::glsl);
  if (notation == Notation::glsl) return;
  const std::string from = shell_word(file);
  const std::string to = shell_word(file.string() + ".spv");
  const std::string entry = entry_in(code);
  const auto refusal = [&](const char* language, const std::string& commands) {
    return LocatedError(file, fmt::format("it is {}, which runs as SPIR-V. Convert it, and name {} in its place:\n  {}",
                                          language, to, commands));
  };
  if (notation == Notation::wgsl) throw refusal("WGSL", fmt::format("naga -g --input-kind wgsl {} {}", from, to));
  if (notation == Notation::slang)
    throw refusal("Slang", fmt::format("slangc -lang slang {} -target spirv -entry {} -o {}", from, entry, to));
  throw refusal("HLSL", fmt::format("dxc -spirv -T cs_6_0 -E {0} {1} -Fo {2}\n"
                                    "or\n  glslangValidator -V -D -S comp -e {0} {1} -o {2}",
                                    entry, from, to));
}

}  // namespace warpsweep::glsl
