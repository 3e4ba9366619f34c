#include <algorithm>

#include "base/error.h"
#include "base/source_text.h"
#include "base/text.h"
#include "c_code/preprocessor.h"
#include "traits/c_flow.h"

namespace warpsweep {
namespace {

std::string definitions_in(const std::string& options) {
  std::string text;
  for (const std::string& option : separate_options(options)) {
    if (!trimmed(option).starts_with("-D")) continue;
    std::string definition = trimmed(trimmed(option).substr(2));
    const std::size_t equals = definition.find('=');
    if (equals == std::string::npos)
      definition += " 1";
    else
      definition[equals] = ' ';
    std::erase(definition, '"');
    text += "#define " + definition + "\n";
  }
  return text;
}

// Definitions of the macros that the source tests, and that only a compiler would define.
std::string compilers_definitions(const std::string& source) {
  std::set<std::string> tested;
  std::set<std::string> defined;
  for (const std::string& line : split(without_comments(source), '\n')) {
    const auto directive = read_directive(line);
    if (!directive) continue;
    if (is_any(directive->word, "if ifdef ifndef elif")) tested.merge(identifiers_in(directive->rest));
    if (directive->word == "define") defined.insert(c_code::at(c_code::c_tokens(directive->rest), 0));
  }
  std::string text;
  for (const std::string& name : tested) {
    if (defined.contains(name) || !(name.starts_with("__") || lowercase(name).starts_with("cl_"))) continue;
    text += "#define " + name + (name.starts_with("__OPENCL") ? " 300\n" : " 1\n");
  }
  return text;
}

// Outside its functions, as OpenCL C 2.0 allows. No copy of a kernel's buffers holds them.
bool has_variables(c_code::Code code) {
  using namespace c_code;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const std::size_t stop = next_stop(code, i, "; {");
    const Tokens head = without_attributes(between(code, i, stop));
    const Code declared = between(head, 0, position(head, "="));
    const bool is_other = std::ranges::any_of(declared, [](const std::string& word) {
      return is_any(word, "( , typedef constant __constant const struct union enum");
    });
    const bool is_global =
        !has(declared, "(") && !has(declared, "typedef") && (has(declared, "global") || has(declared, "__global"));
    if (is_global || (!is_other && declared.size() > 1)) return true;
    i = at(code, stop) == "{" ? closing(code, stop) : stop;
  }
  return false;
}

std::optional<KernelTraits> read_kernel(const std::vector<std::string>& texts, const std::string& kernel,
                                        const Language& language) {
  c_code::Tokens tokens;
  for (const std::string& text : texts)
    std::ranges::move(c_code::preprocess(text, language).tokens, std::back_inserter(tokens));
  const c_code::Outline outline = c_code::read_outline(tokens, language);
  const auto found = std::ranges::find(outline.functions, kernel, &c_code::Function::name);
  if (found == outline.functions.end()) return std::nullopt;
  KernelTraits traits = traits_of(flow::flow_of(*found, outline));
  traits.acts_elsewhere |= has_variables(tokens);
  return traits;
}

}  // namespace

// The compiler's own macros are not known here, so the traits must hold both with all of them and with none.
std::optional<KernelTraits> traits_of_opencl_c(const std::vector<SourceText>& units, const std::string& kernel,
                                               const Language& language) {
  try {
    std::vector<std::string> with_none;
    std::vector<std::string> with_all;
    for (const auto& [source, options] : units) {
      const std::string& text = with_none.emplace_back(definitions_in(options) + source);
      with_all.push_back(compilers_definitions(text) + text);
    }
    const auto traits = read_kernel(with_none, kernel, language);
    return with_all == with_none || read_kernel(with_all, kernel, language) == traits ? traits : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace warpsweep
