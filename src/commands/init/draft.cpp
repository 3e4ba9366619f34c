#include "commands/init/draft.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace warpsweep::init {
namespace {

// __constant__ variables are no parameters, but a config fills them as arguments of the same names.
void add_constant_symbols(Code code, const Outline& outline, TypeAxes& types, std::vector<Variable>& variables) {
  for (const Code statement : outline.constant_symbols) {
    for (Variable& symbol : read_declarators(statement, outline, types)) {
      if (!has(code, symbol.name) || std::ranges::count(variables, symbol.name, &Variable::name) > 0) continue;
      if (symbol.kind == Variable::Kind::record && !symbol.length) symbol.length = 1;
      symbol.is_pointer = symbol.length.has_value();
      variables.push_back(std::move(symbol));
    }
  }
}

std::optional<std::int64_t> dynamic_shared_element_bytes(Code code, const Outline& outline, TypeAxes types) {
  std::vector<Code> statements;
  std::ranges::copy_if(outline.dynamic_shared, std::back_inserter(statements),
                       [&](Code statement) { return has(code, at(statement, position(statement, "[") - 1)); });
  if (const std::size_t start = position(code, "extern"); start < code.size())
    statements.push_back(between(code, start, next_stop(code, start, ";")));
  if (statements.empty()) return std::nullopt;
  const std::vector<Variable> arrays = read_declarators(statements.front(), outline, types);
  // An array of bytes is cast to some wider type.
  return arrays.empty() || arrays.front().type.bytes() == 1 ? 8 : arrays.front().type.bytes();
}

StudyDraft draft_study(const Function& kernel, const Outline& outline, const Preprocessed& file) {
  TypeAxes types = template_types(kernel);
  const Tokens code = reachable_code(kernel, outline);
  std::vector<Variable> variables = read_parameters(kernel.parameters, outline, types);
  add_constant_symbols(code, outline, types, variables);
  const Body body = read_body(code, outline);

  StudyDraft study{kernel.name, guess_tuning(kernel, outline, file, body, types)};
  const Sizes sizes(body, leaves(variables), study.tuning.parameters);
  study.problem = sizes.problem();
  study.grid = sizes.grid();
  study.grid_counts_groups = sizes.grid_counts_groups();
  const auto is_barrier = [](const std::string& token) {
    return is_any(token, "barrier ws_barrier __syncthreads sync");
  };
  study.needs_powers_of_two = study.grid.size() == 1 && (!sizes.is_guarded() || std::ranges::any_of(code, is_barrier));
  study.is_cooperative = has(code, "this_grid") && has(code, "sync") && !has(code, "this_cluster");
  if (const auto bytes = dynamic_shared_element_bytes(code, outline, types))
    study.shared_bytes = per_thread(sizes, *bytes);
  study.arguments = guess_arguments(variables, body, sizes, outline.language);
  return study;
}

std::vector<const Function*> chosen_kernels(const Outline& outline, const std::string& wanted) {
  std::vector<const Function*> kernels;
  Tokens names;
  for (const Function& function : outline.functions) {
    if (!function.is_kernel) continue;
    names.push_back(function.name);
    if (wanted.empty() || function.name == wanted || function.name.ends_with("::" + wanted))
      kernels.push_back(&function);
  }
  if (names.empty()) throw InputError(fmt::format("it defines no {} function", outline.language.kernel_keyword));
  if (kernels.empty()) throw InputError(unknown_name("kernel", wanted, names));
  return kernels;
}

}  // namespace

Draft draft_config(std::string_view source, const Language& language, const std::string& kernel_name,
                   const Tokens& undefined_names) {
  Preprocessed file = preprocess(source, language);
  for (const std::string& name : undefined_names) {
    if (at(file.tokens, position(file.tokens, name) + 1) != "(") file.macros.emplace(name, std::nullopt);
  }
  const Outline outline = read_outline(file.tokens, language);
  const std::vector<const Function*> kernels = chosen_kernels(outline, kernel_name);
  Draft draft;
  for (const Function* kernel : kernels) {
    try {
      if (std::ranges::count(kernels, kernel->name, &Function::name) > 1)
        throw InputError("it is overloaded; give each form its own name");
      draft.studies.push_back(draft_study(*kernel, outline, file));
    } catch (const InputError& error) {
      draft.left_out.push_back(fmt::format("kernel '{}': {}", kernel->name, error.what()));
    }
  }
  if (draft.studies.empty()) throw InputError(draft.left_out.front());
  return draft;
}

}  // namespace warpsweep::init
