#include "c_code/outline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/size_limits.h"
#include "base/text.h"

namespace warpsweep::c_code {
namespace {

bool is_attribute(const std::string& token) {
  return is_any(token,
                "__attribute__ __launch_bounds__ WS_BOUNDS __align__ alignas __declspec __cluster_dims__ __maxnreg__");
}

// The first bracket that does not belong to an attribute.
std::size_t parameter_list(Code head) {
  std::size_t open = next_stop(head, 0, "(");
  while (open < head.size() && is_attribute(at(head, open - 1))) open = next_stop(head, closing(head, open) + 1, "(");
  return open;
}

class OutlineReader {
 public:
  Outline outline;

  void read(Code code, const std::string& prefix, std::size_t depth) {
    if (depth > limits::nesting) throw InputError("the namespaces are nested deeper than the limit of 64");
    for (std::size_t i = 0; i < code.size(); ++i) {
      Code template_parameters;
      if (code[i] == "template" && at(code, i + 1) == "<") {
        template_parameters = inside(code, i + 1);
        i = closing(code, i + 1) + 1;
      }
      const std::size_t stop = next_stop(code, i, "; {");
      const Code head = between(code, i, stop);
      i = stop;
      if (at(code, stop) != "{") {
        read_declaration(head);
        continue;
      }
      const Code block = inside(code, stop);
      i = closing(code, stop);
      if (has(head, "namespace") || (head.size() == 2 && head[0] == "extern")) {
        const Code name = between(head, position(head, "namespace") + 1, head.size());
        read(block, name.empty() ? prefix : fmt::format("{}{}::", prefix, fmt::join(name, "")), depth + 1);
      } else if (parameter_list(head) < position(head, "=")) {
        add_function({prefix, false, template_parameters, head, {}, block});
      } else {
        const std::size_t end = next_stop(code, i + 1, ";");
        add_type(without_attributes(head),
                 {template_parameters, between(head, position(head, ":") + 1, head.size()), block},
                 without_attributes(between(code, i + 1, end)));
        i = end;
      }
    }
  }

 private:
  void add_function(Function function) {
    const Code head = function.head;
    const std::size_t open = parameter_list(head);
    if (!is_identifier(at(head, open - 1))) return;  // An operator, or a template's specialization.
    function.name += head[open - 1];
    function.parameters = inside(head, open);
    const Code specifiers = head.first(open - 1);
    function.is_kernel = has(specifiers, "__global__") || has(specifiers, "__kernel") ||
                         (outline.language.has_bare_keywords && has(specifiers, "kernel"));
    const std::string& mark = outline.language.device_keyword;
    if (function.is_kernel || mark.empty() || has(specifiers, mark) || has(specifiers, "constexpr"))
      outline.functions.push_back(std::move(function));
  }

  void add_type(Code head, const Record& record, Code declarator) {
    if (has(head, "=")) return;
    head = head.first(position(head, ":"));
    Tokens names;
    if (!head.empty() && !is_any(head.back(), "struct class union enum")) names.push_back(head.back());
    if (has(head, "typedef")) names.push_back(at(declarator, 0));
    for (const std::string& name : names) {
      if (has(head, "enum")) {
        outline.aliases[name] = record.base.empty() ? Tokens{"int"} : Tokens(record.base.begin(), record.base.end());
      } else if (!has(head, "union")) {
        outline.records[name] = record;
      }
    }
    if (!has(head, "enum")) return;
    for (const Code item : split_at(record.members, ",")) add_constant(item);
  }

  void add_constant(Code declarator) {
    const std::size_t equals = position(declarator, "=");
    if (const auto value = outline.value_of(between(declarator, equals + 1, declarator.size())))
      outline.constants[at(declarator, equals - 1)] = *value;
  }

  void read_declaration(Code code) {
    Tokens bare = without_attributes(code);
    if (at(bare, 0) == "typedef" && bare.size() > 2) {
      outline.aliases[bare.back()] = Tokens(bare.begin() + 1, bare.end() - 1);
    } else if (at(bare, 0) == "using" && at(bare, 2) == "=") {
      outline.aliases[bare[1]] = Tokens(bare.begin() + 3, bare.end());
    } else if (has(bare, "=")) {
      for (const Code declarator : split_at(bare, ",")) add_constant(declarator);
    } else if (has(bare, "__constant__")) {
      outline.constant_symbols.push_back(code);
    } else if (has(bare, "extern") && has(bare, "__shared__")) {
      outline.dynamic_shared.push_back(code);
    }
  }
};

}  // namespace

std::optional<std::int64_t> Outline::value_of(Code expression) const {
  Tokens numbers;
  for (const std::string& token : expression)
    numbers.push_back(constants.contains(token) ? fmt::to_string(constants.at(token)) : token);
  return constant_value(numbers);
}

Tokens without_attributes(Code code) {
  Tokens bare;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (is_attribute(code[i]) && at(code, i + 1) == "(") {
      i = closing(code, i + 1);
    } else if (code[i] == "[" && at(code, i + 1) == "[") {
      i = closing(code, i);
    } else {
      bare.push_back(code[i]);
    }
  }
  return bare;
}

Outline read_outline(Code code, const Language& language) {
  OutlineReader reader{{.language = language}};
  reader.read(code, "", 0);
  return std::move(reader.outline);
}

}  // namespace warpsweep::c_code
