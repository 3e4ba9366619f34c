#include "commands/init/variables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/size_limits.h"
#include "base/text.h"

namespace warpsweep::init {
namespace {

// A struct template's parameters, and what they stand for.
using Bindings = std::map<std::string, Variable>;

class VariableReader {
 public:
  VariableReader(const Outline& outline, TypeAxes& axes) : outline_(outline), axes_(axes) {}

  Variable read(Code declaration, const Bindings& bindings, bool is_named) {
    if (++declarations_ > 10 * limits::names || ++depth_ > limits::nesting)
      throw InputError("its types are too large, or nested too deeply");
    const Tokens code = without_attributes(declaration.first(next_stop(declaration, 0, "= {")));
    Variable marks;
    Tokens words;
    Code type_arguments;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i] == "<") {
        type_arguments = inside(code, i);
        i = closing(code, i);
      } else if (code[i] == "[") {
        const std::int64_t length =
            std::clamp<std::int64_t>(outline_.value_of(inside(code, i)).value_or(0), 0, INT32_MAX);
        marks.length = std::min<std::int64_t>(marks.length.value_or(1) * length, INT32_MAX);
        i = closing(code, i);
      } else if (!read_qualifier(code[i], marks) && is_identifier(code[i]) && at(code, i + 1) != "::") {
        words.push_back(code[i]);
      }
    }
    if (is_named && words.size() > 1 && !is_any(words.back(), "char short int long")) {
      marks.name = words.back();
      words.pop_back();
    }
    Variable variable = type_named(fmt::to_string(fmt::join(words, " ")), type_arguments, bindings);
    variable.is_table |= marks.is_table || (variable.is_pointer && marks.is_pointer);
    variable.is_write_only = marks.is_write_only;
    variable.name = marks.name;
    variable.length = marks.length;
    variable.is_const |= marks.is_const && !variable.is_pointer;
    variable.is_pointer |= marks.is_pointer;
    if (marks.space != Space::global) variable.space = marks.space;
    --depth_;
    return variable;
  }

  // "float *a, b[4]" declares two.
  std::vector<Variable> read_all(Code statement, const Bindings& bindings) {
    const Tokens bare = without_attributes(statement);
    std::vector<Variable> all;
    Tokens type;
    for (const Code part : split_declarations(bare)) {
      Tokens declaration = type;
      declaration.insert(declaration.end(), part.begin(), part.end());
      all.push_back(read(declaration, bindings, true));
      if (all.size() > 1) continue;
      const Code shared = part.first(std::min(position(part, "*"), position(part, all.front().name)));
      type.assign(shared.begin(), shared.end());
    }
    return all;
  }

 private:
  bool read_qualifier(const std::string& token, Variable& marks) const {
    const std::string word = outline_.language.has_bare_keywords && !token.starts_with("__") ? "__" + token : token;
    marks.is_write_only |= is_any(word, "__write_only __read_write");
    marks.is_table |= token == "*" && marks.is_pointer;
    marks.is_const |= token == "const" && !marks.is_pointer;
    marks.is_pointer |= is_any(token, "* &");
    if (word == "__local") marks.space = Space::shared;
    if (is_any(word, "__constant __constant__")) marks.space = Space::constant;
    return is_any(token, "const volatile struct class enum typename extern static mutable public register restrict") ||
           is_any(word,
                  "__global __local __constant __private __read_only __write_only __read_write __restrict __restrict__ "
                  "__constant__ "
                  "__shared__ __device__ __grid_constant__");
  }

  Variable type_named(const std::string& name, Code arguments, const Bindings& bindings) {
    if (bindings.contains(name)) return bindings.at(name);
    if (axes_.contains(name)) return {.type = parse_element_type(axes_[name]), .type_axis = name};
    if (outline_.records.contains(name)) return record(outline_.records.at(name), arguments, bindings);
    if (is_any(name, outline_.language.texture_types)) return {.kind = Variable::Kind::texture, .texture_type = name};
    if (name == "sampler_t") return {.kind = Variable::Kind::sampler};
    if (outline_.aliases.contains(name)) return read(outline_.aliases.at(name), {}, false);
    if (name == "void") return {.type = {Scalar::u8}};
    if (const auto type = name == lowercase(name) ? find_element_type(name) : std::nullopt) return {.type = *type};
    if (!is_identifier(name) || name != uppercase(name)) {
      throw InputError(
          fmt::format("a config cannot pass the type '{}'; if a header declares it, name its folder with "
                      "--include-dir, or else use 'warpsweep capture'",
                      name));
    }
    axes_[name] = "float";
    return {.type_axis = name};
  }

  Variable record(const Record& definition, Code arguments, const Bindings& outer) {
    Bindings bindings;
    const std::vector<Code> given = split_declarations(arguments);
    const std::vector<Code> wanted = split_declarations(definition.template_parameters);
    for (std::size_t i = 0; i < std::min(given.size(), wanted.size()); ++i) {
      if (is_any(at(wanted[i], 0), "typename class")) bindings[at(wanted[i], 1)] = read(given[i], outer, false);
    }
    Variable variable{.kind = Variable::Kind::record};
    if (!definition.base.empty()) variable.fields = read(definition.base, bindings, false).fields;
    const Code members = definition.members;
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (is_any(members[i], "public private protected")) i += 2;
      const std::size_t end = next_stop(members, i, "; {");
      const Tokens member = without_attributes(between(members, i, end));
      i = at(members, end) == "{" ? closing(members, end) : end;
      if (member.empty() || position(member, "(") < next_stop(member, 0, "= [") || has(member, "operator")) continue;
      if (is_any(member[0], "typedef using static enum friend template")) continue;
      for (Variable& field : read_all(member, bindings)) append_field(std::move(field), variable.fields);
    }
    if (variable.fields.empty()) throw InputError("a config cannot pass an empty struct");
    return variable;
  }

  // A config's struct has no arrays, so their items become fields.
  void append_field(Variable field, std::vector<Variable>& fields) {
    const std::optional<std::int64_t> length = std::exchange(field.length, std::nullopt);
    if (field.name.empty() || length == 0) throw InputError("the layout of one of its structs is unclear");
    for (std::int64_t i = 0; i < length.value_or(1); ++i) {
      declarations_ += 1 + size_of(field);
      if (declarations_ > 10 * limits::names) throw InputError("its structs are too large");
      fields.push_back(field);
      if (length) fields.back().name += fmt::format("_{}", i);
    }
  }

  static std::size_t size_of(const Variable& variable) {
    std::size_t size = variable.fields.size();
    for (const Variable& field : variable.fields) size += size_of(field);
    return size;
  }

  const Outline& outline_;
  TypeAxes& axes_;
  std::size_t depth_ = 0;
  std::size_t declarations_ = 0;
};

void set_paths(std::vector<Variable>& variables, const std::string& prefix) {
  for (Variable& variable : variables) {
    variable.path = prefix + variable.name;
    set_paths(variable.fields, variable.path + ".");
  }
}

}  // namespace

std::vector<Variable> read_parameters(Code list, const Outline& outline, TypeAxes& axes) {
  std::vector<Variable> parameters;
  if (list.size() == 1 && list[0] == "void") return parameters;
  VariableReader reader(outline, axes);
  for (const Code declaration : split_declarations(list)) {
    Variable& parameter = parameters.emplace_back(reader.read(declaration, {}, true));
    parameter.is_pointer |= std::exchange(parameter.length, std::nullopt).has_value();
    if (parameter.name.empty()) parameter.name = fmt::format("argument{}", parameters.size());
  }
  set_paths(parameters, "");
  return parameters;
}

std::vector<Variable> read_declarators(Code statement, const Outline& outline, TypeAxes& axes) {
  std::vector<Variable> variables = VariableReader(outline, axes).read_all(statement, {});
  set_paths(variables, "");
  return variables;
}

std::vector<const Variable*> leaves(const std::vector<Variable>& variables) {
  std::vector<const Variable*> all;
  for (const Variable& variable : variables) {
    if (variable.kind != Variable::Kind::record || variable.is_pointer) {
      all.push_back(&variable);
    } else {
      std::ranges::copy(leaves(variable.fields), std::back_inserter(all));
    }
  }
  return all;
}

}  // namespace warpsweep::init
