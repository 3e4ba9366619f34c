#include "backends/glsl/shader_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backends/seam/build_log.h"
#include "base/source_text.h"
#include "base/text.h"
#include "plan/status.h"

namespace warpsweep::glsl {
namespace {

constexpr std::size_t nowhere = std::string::npos;
constexpr std::string_view blanks = " \t\n\\";

struct Stretch {
  std::size_t start = 0;
  std::size_t end = 0;
};

// The word that stands in for "local_size_x" where the size must stay as the source has it.
std::string kept(const std::string& size_name) { return "ws_kept_" + size_name; }

// Edits follow the preprocessor, so that they see through macros and leave out the branches that are not taken.
class ShaderEditor {
 public:
  ShaderEditor(const Program& program, const Preprocessor& preprocess) : code_(without_comments(program.text)) {
    const std::size_t source = code_.find("#line ");
    for (const std::string& line : split(code_.substr(0, source), '\n')) {
      if (const auto directive = read_directive(line)) define(directive->rest, ' ');
    }
    code_.erase(0, source);
    for (const std::string& options : program.options) {
      for (const std::string& option : separate_options(options)) take_option(trimmed(option));
    }
    take_directives();
    for (const char* name : {"WG_X", "WG_Y", "WG_Z"}) {
      if (has_its_own(name)) macros_.erase(name);
    }
    mark_kept_sizes();
    take_constants(preprocess);
    code_ = preprocess(with_macros());
    refuse_opaque_members();
  }

  void set_shape(const std::optional<Shape>& shape) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string name = fmt::format("local_size_{}", "xyz"[axis]);
      if (shape) set_size(name, (*shape)[axis]);
      for (std::size_t at = 0; (at = find_word(code_, kept(name))) != nowhere;)
        code_.replace(at, kept(name).size(), name);
    }
  }

  // A constant takes the parameter of its name, or the size of the group that shares its id.
  void specialize() {
    for_each_constant([&](Stretch id, Stretch name, std::size_t equals) {
      std::string value;
      if (constants_.contains(text_of(name))) value = constants_[text_of(name)];
      if (sizes_by_id_.contains(text_of(id))) value = fmt::to_string(sizes_by_id_[text_of(id)]);
      if (!value.empty())
        replace({equals + 1, expression_end(equals + 1)},
                fmt::format(" {}({})", text_of(word_before(name.start)), value));
    });
  }

  // Values go in by name, so the members may move.
  void move_push_constants() {
    for (std::size_t at = 0; (at = find_word(code_, "push_constant", at)) != nowhere; ++at) {
      if (!is_qualifier(at)) continue;
      replace({at, expression_end(at)}, fmt::format("set = {}, binding = 0", set_of_push_constants));
      code_.insert(std::min(code_.find(')', at), code_.size()), ", std140");
      for_each_value("offset", [&](std::size_t offset, Stretch value) {
        if (offset > at && offset < code_.find('}', at)) replace({offset, value.end}, "align = 4");
      });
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

  std::string text() const { return std::string(code_).insert(code_.find("#line "), declarations_); }

 private:
  std::string with_macros() const {
    std::string head = fmt::format("#version {}\n#extension GL_GOOGLE_include_directive : require\n", version_);
    for (const auto& [name, value] : macros_) head += fmt::format("#define {} {}\n", name, value);
    return head + code_;
  }

  // Whether the source defines or declares that name, and never asks if the host has. A specialisation constant does
  // not count, since it is meant to be set.
  bool has_its_own(const std::string& name) const {
    bool is_declared = false;
    for (std::size_t at = 0; (at = find_word(code_, name, at)) != nowhere; ++at) {
      const std::size_t last = code_.find_last_not_of(" \t(", at - 1);
      const std::string asker = text_of(word_before(last + 1));
      if (asker == "ifndef" || asker == "ifdef" || asker == "defined") return false;
      const std::string before = text_of(word_before(at));
      const std::string after = text_of({at + name.size(), at + name.size() + 80});
      const bool is_set = after.starts_with('=') && !after.starts_with("==");
      const bool follows_type = !before.empty() && !is_in_directive(at) && before != "return" && before != "case";
      const std::string statement = text_of({code_.rfind(';', at) + 1, at});
      is_declared |= (before == "define" || is_set || follows_type) && find_word(statement, "constant_id") == nowhere;
    }
    return is_declared;
  }

  // A parameter that names a specialisation constant is no macro.
  void take_constants(const Preprocessor& preprocess) {
    if (find_word(code_, "constant_id") == nowhere) return;
    for (const auto& [name, value] : std::map(macros_)) {
      ShaderEditor without = *this;
      without.macros_.erase(name);
      try {
        without.code_ = preprocess(without.with_macros());
      } catch (const BuildFailure&) {
        continue;  // The source demands this macro.
      }
      without.for_each_constant([&, &wanted = name](Stretch /*id*/, Stretch declared, std::size_t /*equals*/) {
        if (without.text_of(declared) == wanted) constants_.insert(macros_.extract(wanted));
      });
    }
  }

  void set_size(const std::string& name, std::int64_t size) {
    const std::string setting = fmt::format("{} = {}", name, size);
    for_each_value(name, [&](std::size_t at, Stretch value) { replace({at, value.end}, setting); });
    for_each_value(name + "_id", [&](std::size_t at, Stretch value) {
      sizes_by_id_[text_of(value)] = size;
      replace({at, value.end}, setting);
    });
    if (find_word(code_, kept(name)) == nowhere) declarations_ += fmt::format("layout({}) in;\n", setting);
  }

  void refuse_opaque_members() const {
    for (std::size_t at = 0; (at = find_word(code_, "struct", at)) != nowhere; ++at) {
      for (const std::string& word : identifiers_in(text_of({at, code_.find('}', at)}))) {
        const std::string_view type = std::string_view(word).substr(word.front() == 'i' || word.front() == 'u' ? 1 : 0);
        if (word.starts_with("image2D") || type.starts_with("sampler2D") || type.starts_with("sampler3D"))
          throw RowFailure(Status::skipped, "the shader has a texture inside a struct, which a config cannot pass");
      }
    }
  }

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
      if (directive.word == "version")
        version_ = directive.rest.ends_with("es") || directive.rest.starts_with("46") ? directive.rest : "450";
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

  bool is_in_directive(std::size_t at) const {
    return read_directive(text_of({code_.rfind('\n', at) + 1, at})).has_value();
  }

  std::size_t expression_end(std::size_t at) const {
    const bool is_in_macro = is_in_directive(at);
    for (int depth = 0; at < code_.size(); ++at) {
      depth += int{code_[at] == '('} - int{code_[at] == ')'};
      const bool ends_line = is_in_macro && code_[at] == '\n' && code_[at - 1] != '\\';
      if (depth < 0 || (depth == 0 && code_[at] == ',') || code_[at] == ';' || ends_line) break;
    }
    return at;
  }

  // Whether the word at that place stands in a layout(...).
  bool is_qualifier(std::size_t at) const {
    for (int depth = 0; at > 0 && code_[at - 1] != ';';) {
      --at;
      depth += int{code_[at] == ')'} - int{code_[at] == '('};
      if (depth < 0) return text_of(word_before(at)) == "layout";
    }
    return false;
  }

  // For each "name = value" in a layout(...), or in a macro, which may be meant for one.
  void for_each_value(const std::string& name, const auto& visit) const {
    for (std::size_t at = 0; (at = find_word(code_, name, at)) != nowhere; ++at) {
      const std::size_t equals = code_.find_first_not_of(blanks, at + name.size());
      if (equals != nowhere && code_[equals] == '=' && (is_qualifier(at) || is_in_directive(at)))
        visit(at, Stretch{equals + 1, expression_end(equals + 1)});
    }
  }

  void for_each_constant(const auto& visit) const {
    for_each_value("constant_id", [&](std::size_t /*at*/, Stretch id) {
      const std::size_t equals = code_.find_first_of("=;", code_.find(')', id.end));
      if (equals != nowhere && code_[equals] == '=') visit(id, word_before(equals), equals);
    });
  }

  void replace(Stretch old, std::string text) {
    for (std::size_t at = old.start; at < old.end; ++at) {
      if (code_[at] == '\n') text += code_[at - 1] == '\\' ? "\\\n" : "\n";
    }
    code_.replace(old.start, old.end - old.start, text);
  }

  // Other code may depend on a size through a name, as a shared array does, and would not follow a change.
  void mark_kept_sizes() {
    ShaderEditor others = *this;
    for (const char* name : {"local_size_x", "local_size_y", "local_size_z"})
      others.for_each_value(name, [&](std::size_t /*at*/, Stretch value) { others.replace(value, "1"); });
    for (const std::string name : {"local_size_x", "local_size_y", "local_size_z"}) {
      for_each_value(name, [&](std::size_t at, Stretch value) {
        if (ShaderEditor(others).uses_names_of(text_of(value))) code_.replace(at, name.size(), kept(name));
      });
    }
  }

  // Also those that they are defined from. It takes their definitions out of the code.
  bool uses_names_of(const std::string& expression) {
    std::set<std::string> names = identifiers_in(expression);
    std::erase_if(names,
                  [](const std::string& name) { return !is_identifier(name) || name == "int" || name == "uint"; });
    std::string definitions;
    for (const std::string& name : names) {
      for (std::size_t at = 0; (at = find_word(code_, name, at)) != nowhere; ++at) {
        const std::string before = text_of(word_before(at));
        if (before != "define" && before != "ifndef" && before != "int" && before != "uint") continue;
        const std::size_t end = expression_end(at);
        definitions += " " + text_of({at + name.size(), end});
        replace({at, end}, "");
      }
    }
    return (!trimmed(definitions).empty() && uses_names_of(definitions)) ||
           std::ranges::any_of(names, [&](const std::string& name) {
             return macros_.contains(name) || find_word(code_, name) != nowhere;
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

std::string shader_text(const Program& program, const EntryPoint& entry, Values values,
                        const Preprocessor& preprocess) {
  ShaderEditor editor(program, preprocess);
  editor.set_shape(entry.work_group);
  editor.specialize();
  if (values == Values::in_uniform_blocks) editor.move_push_constants();
  editor.start_at(entry.function);
  return editor.text();
}

}  // namespace warpsweep::glsl
