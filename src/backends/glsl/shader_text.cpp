#include "backends/glsl/shader_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backends/seam/build_log.h"
#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep::glsl {
namespace {

constexpr std::size_t nowhere = std::string::npos;
constexpr std::string_view blanks = " \t\n\\";

struct Stretch {
  std::size_t start = 0;
  std::size_t end = 0;
};

class ShaderEditor {
 public:
  explicit ShaderEditor(const Program& program) : code_(without_comments(program.text)) {
    const std::size_t source = code_.find("#line ");
    for (const std::string& line : split(code_.substr(0, source), '\n')) {
      if (const auto directive = read_directive(line)) define(directive->rest, ' ');
    }
    code_.erase(0, source);
    for (const std::string& options : program.options) {
      for (const std::string& option : separate_options(options)) take_option(trimmed(option));
    }
    take_directives();
  }

  void set_shape(const Shape& shape) {
    for (std::size_t axis = 0; axis < shape.sizes.size(); ++axis) {
      const std::string name = fmt::format("local_size_{}", "xyz"[axis]);
      const std::string setting = fmt::format("{} = {}", name, shape[axis]);
      if (find_word(code_, name) == nowhere) declarations_ += fmt::format("layout({}) in;\n", setting);
      for_each_value(name, [&](std::size_t at, Stretch value) {
        if (!is_used_elsewhere(text_of(value))) replace({at, value.end}, setting);
      });
      for_each_value(name + "_id", [&](std::size_t at, Stretch value) {
        sizes_by_id_[text_of(value)] = shape[axis];
        replace({at, value.end}, setting);
      });
    }
  }

  // A constant takes the macro of its name, or the size of the group that shares its id.
  void specialize() {
    for_each_value("constant_id", [&](std::size_t /*at*/, Stretch id) {
      const std::size_t equals = code_.find_first_of("=;", code_.find(')', id.end));
      if (equals == nowhere || code_[equals] != '=') return;
      const Stretch name = word_before(equals);
      std::string value;
      if (const auto macro = macros_.extract(text_of(name))) value = constants_[macro.key()] = macro.mapped();
      if (constants_.contains(text_of(name))) value = constants_[text_of(name)];
      if (sizes_by_id_.contains(text_of(id))) value = fmt::to_string(sizes_by_id_[text_of(id)]);
      if (!value.empty())
        replace({equals + 1, expression_end(equals + 1)},
                fmt::format(" {}({})", text_of(word_before(name.start)), value));
    });
  }

  void move_push_constants() {
    for (std::size_t at = 0; (at = find_word(code_, "push_constant")) != nowhere;) {
      const std::size_t open = code_.rfind('(', at);
      const std::size_t close = code_.find(')', at);
      if (open == nowhere || close == nowhere) return;
      replace({open + 1, close}, fmt::format("std140, set = {}, binding = 0", set_of_push_constants));
    }
  }

  void start_at(const std::string& function) {
    std::vector<std::string> functions;
    for (std::size_t at = 0; (at = find_word(code_, "void", at)) != nowhere; ++at) {
      const std::string name = word_after("", trimmed(code_.substr(at + 4, 200)));
      if (!name.empty()) functions.push_back(name);
    }
    if (find_word(code_, function) == nowhere)
      fail_build(functions.empty() ? "the shader has no function" : unknown_name("function", function, functions));
    if (function == "main") return;
    declarations_ += "#define main ws_own_main\n";
    code_ += fmt::format("\n#undef main\nvoid main() {{ {}(); }}\n", function);
  }

  std::string text() const {
    std::string head = fmt::format("#version {}\n#extension GL_GOOGLE_include_directive : require\n", version_);
    for (const auto& [name, value] : macros_) head += fmt::format("#define {} {}\n", name, value);
    return head + declarations_ + code_;
  }

 private:
  void define(const std::string& text, char separator) {
    const std::size_t end = text.find(separator);
    macros_[text.substr(0, end)] = end == nowhere ? "" : text.substr(end + 1);
  }

  void take_option(const std::string& option) {
    if (option.empty()) return;
    if (!option.starts_with("-D"))
      fail_build(fmt::format("a shader takes only the options -D and -I, not '{}'", option));
    define(trimmed(option.substr(2)) + (option.find('=') == nowhere ? "=1" : ""), '=');
  }

  // An older desktop version has compute shaders by extensions that glslang does not all know, and nothing that 450
  // lacks.
  void take_directives() {
    std::string kept;
    for (const std::string& line : split(code_, '\n')) {
      const Directive directive = read_directive(line).value_or(Directive{});
      if (directive.word == "version" && (directive.rest.ends_with("es") || directive.rest.starts_with("46")))
        version_ = directive.rest;
      const bool is_ours = directive.word == "version" ||
                           (directive.word == "extension" && mentions(line, {"GL_ARB_shading_language_include"}));
      kept += is_ours ? "\n" : line + "\n";
    }
    code_ = kept;
  }

  std::string text_of(Stretch stretch) const {
    return trimmed(code_.substr(stretch.start, stretch.end - stretch.start));
  }

  Stretch word_before(std::size_t at) const {
    const std::size_t end = at == 0 ? 0 : code_.find_last_not_of(blanks, at - 1) + 1;
    std::size_t start = end;
    while (start > 0 && is_identifier_char(code_[start - 1])) --start;
    return {start, end};
  }

  std::size_t expression_end(std::size_t at) const {
    const bool is_in_macro = read_directive(text_of({code_.rfind('\n', at) + 1, at})).has_value();
    for (int depth = 0; at < code_.size(); ++at) {
      depth += int{code_[at] == '('} - int{code_[at] == ')'};
      const bool ends_line = is_in_macro && code_[at] == '\n' && code_[at - 1] != '\\';
      if (depth < 0 || (depth == 0 && code_[at] == ',') || code_[at] == ';' || ends_line) break;
    }
    return at;
  }

  // For each "name = value".
  void for_each_value(const std::string& name, const auto& visit) const {
    for (std::size_t at = 0; (at = find_word(code_, name, at)) != nowhere; ++at) {
      const std::size_t equals = code_.find_first_not_of(blanks, at + name.size());
      if (equals != nowhere && code_[equals] == '=') visit(at, Stretch{equals + 1, expression_end(equals + 1)});
    }
  }

  void replace(Stretch old, std::string text) {
    for (std::size_t at = old.start; at < old.end; ++at) {
      if (code_[at] == '\n') text += code_[at - 1] == '\\' ? "\\\n" : "\n";
    }
    code_.replace(old.start, old.end - old.start, text);
  }

  // Other code then depends on that size, as a shared array may, and would not follow a change.
  bool is_used_elsewhere(const std::string& size) const {
    return std::ranges::any_of(identifiers_in(size), [&](const std::string& name) {
      if (!is_identifier(name) || name == "int" || name == "uint") return false;
      for (std::size_t at = 0; (at = find_word(code_, name, at)) != nowhere; ++at) {
        const std::string before = text_of(word_before(at));
        const bool is_declared = before == "define" || before == "ifndef" || before == "int" || before == "uint";
        if (!is_declared && !mentions(text_of({code_.rfind('\n', at) + 1, at}), {"local_size_"})) return true;
      }
      return macros_.contains(name);
    });
  }

  std::string code_;
  std::string version_ = "450";
  std::string declarations_;
  std::map<std::string, std::string> macros_;
  std::map<std::string, std::string> constants_;
  std::map<std::string, std::int64_t> sizes_by_id_;
};

}  // namespace

std::size_t find_word(std::string_view code, std::string_view word, std::size_t from) {
  for (std::size_t at = code.find(word, from); at != nowhere; at = code.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_identifier_char(code[at - 1])) && (end == code.size() || !is_identifier_char(code[end])))
      return at;
  }
  return nowhere;
}

std::string shader_text(const Program& program, const EntryPoint& entry, Values values) {
  ShaderEditor editor(program);
  if (entry.work_group) editor.set_shape(*entry.work_group);
  editor.specialize();
  if (values == Values::in_uniform_blocks) editor.move_push_constants();
  editor.start_at(entry.function);
  return editor.text();
}

}  // namespace warpsweep::glsl
