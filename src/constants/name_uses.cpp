#include "constants/name_uses.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/text.h"
#include "capture/words.h"

namespace warpsweep::constants {
namespace {

constexpr std::size_t longest_statement = 400;  // In tokens. It bounds the work on a file with broken brackets.

Code statement_from(Code code, std::size_t start, std::string_view stops) {
  const Code rest = between(code, start, start + longest_statement);
  return rest.first(c_code::next_stop(rest, 0, stops));
}

Names names_in(const std::vector<Code>& passages) {
  Names names;
  for (const Code passage : passages) std::ranges::copy_if(passage, std::inserter(names, names.end()), is_identifier);
  return names;
}

constexpr std::string_view indexes = "threadIdx blockIdx get_global_id get_local_id get_group_id";

bool is_same_for_all_threads(Code code) {
  return std::ranges::none_of(code, [](const std::string& token) { return token == "[" || is_any(token, indexes); });
}

bool is_anything(Code /*code*/) { return true; }

// Of the launch whose <<< stands at `open`.
std::string launched_name(Code code, std::size_t open) {
  std::size_t i = open - 1;
  for (int depth = 0; i < code.size() && open - i < longest_statement; --i) {
    depth += int{code[i] == ">"} + 2 * int{code[i] == ">>"};
    if (depth <= 0) break;
    depth -= int{code[i] == "<"};
  }
  return at(code, i);
}

// Whether the brackets after that name hold the size.
bool sizes_an_array(Code code, std::size_t name) {
  const std::string& before = at(code, name - 1);
  if (at(code, name + 1) == "[") return before == "," || (is_identifier(before) && !is_any(before, "return else"));
  return at(code, name + 1) == "(" &&
         (before == ">" || capture::holds_any(code[name], {"alloc", "Alloc", "Buffer", "resize"}));
}

// What the name is given there, if anything.
std::optional<Code> definition_at(Code code, std::size_t name) {
  const std::string& before = at(code, name - 1);
  const std::string& next = at(code, name + 1);
  if (before == "define") return statement_from(code, name + 1, line_end);
  if (is_any(next, "( {") && is_any(before, "dim3 NDRange")) return statement_from(code, name + 2, "");
  std::size_t after = name + 1;  // Past an index or a member.
  if (next == "[") after += statement_from(code, name + 2, "").size() + 2;
  if (next == ".") after += 2;
  if (at(code, after) != "=") return std::nullopt;
  return statement_from(code, after + 1,
                        before == "-" ? "; @" : "; , @");  // In "-DNAME=%d", the value follows a comma.
}

}  // namespace

NameUses::NameUses(std::span<const Words> files) {
  for (std::size_t file = 0; file < files.size(); ++file) {
    const Code code = files[file].tokens;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i] == "<<" && at(code, i + 1) == "<")
        launches_.emplace(launched_name(code, i), statement_from(code, i + 2, ">> ;"));
      if (!is_identifier(code[i])) continue;
      if (sizes_an_array(code, i)) array_sizes_.push_back(statement_from(code, i + 2, ""));
      if (const auto definition = definition_at(code, i)) {
        definitions_.emplace(code[i], *definition);
      } else if (at(code, i + 1) == "(" && !is_any(code[i], "if for while switch catch constexpr")) {
        read_call(code, i, file);
      }
    }
  }
}

// Or the head of a function.
void NameUses::read_call(Code code, std::size_t name, std::size_t file) {
  const Code arguments = statement_from(code, name + 2, "");
  if (capture::holds_any(code[name], {"NDRange", "nd_range", "LaunchKernel", "EnqueueArgs"}))
    launches_.emplace("", arguments);
  const std::size_t end = name + arguments.size() + 3;
  const std::size_t open = at(code, end) == "const" ? end + 1 : end;
  if (at(code, open) == "{") functions_.emplace(code[name], Body{c_code::inside(code, open), file});
}

std::vector<Code> NameUses::followed(std::vector<Code> passages, bool (*is_followed)(Code)) const {
  Names seen;
  std::erase_if(passages, std::not_fn(is_followed));
  for (std::size_t i = 0; i < passages.size(); ++i) {
    for (const std::string& token : Code(passages[i])) {
      if (!seen.insert(token).second) continue;
      for (auto [entry, end] = definitions_.equal_range(token); entry != end; ++entry) {
        if (is_followed(entry->second)) passages.push_back(entry->second);
      }
    }
  }
  return passages;
}

std::vector<Code> NameUses::code_of(const std::string& kernel) const {
  std::vector<Code> bodies;
  std::vector<std::string> waiting{kernel};
  for (Names seen{kernel}; !waiting.empty();) {
    auto [entry, end] = functions_.equal_range(waiting.back());
    for (waiting.pop_back(); entry != end; ++entry) {
      for (const std::string& token : bodies.emplace_back(entry->second.code)) {
        if (functions_.contains(token) && seen.insert(token).second) waiting.push_back(token);
      }
    }
  }
  return bodies;
}

Names NameUses::in_kernel(const std::string& kernel) const { return names_in(followed(code_of(kernel), is_anything)); }

Names NameUses::in_launch_of(const std::string& kernel) const {
  std::vector<Code> sizes;
  for (const auto& [name, launch] : launches_) {
    if (name == kernel || !functions_.contains(name)) sizes.push_back(launch);
  }
  return names_in(followed(sizes, is_anything));
}

Names NameUses::strides_of(const std::string& kernel) const {
  std::vector<Code> steps;
  std::vector<Code> conditions;
  for (const Code body : code_of(kernel)) {
    for (std::size_t i = 0; i < body.size(); ++i) {
      if (body[i] != "for") continue;
      const std::vector<Code> clauses = c_code::split_at(statement_from(body, i + 2, ""), ";");
      if (clauses.size() < 3) continue;
      for (const Code step : c_code::split_at(clauses[2], ","))
        steps.push_back(between(step, c_code::position(step, "+=") + 1, step.size()));
      conditions.push_back(clauses[1]);
    }
  }
  for (const Code condition : followed(conditions, is_same_for_all_threads)) {
    for (std::size_t i = 0; i + 1 < condition.size(); ++i) {
      if (condition[i] == "/")
        steps.push_back(condition[i + 1] == "(" ? c_code::inside(condition, i + 1) : condition.subspan(i + 1, 1));
    }
  }
  return names_in(followed(steps, is_same_for_all_threads));
}

Names NameUses::index_factors_of(const std::string& kernel) const {
  std::vector<Code> factors;
  for (const Code body : code_of(kernel)) {
    for (std::size_t i = 0; i < body.size(); ++i) {
      if (!is_any(body[i], indexes)) continue;
      const std::size_t end = i + (at(body, i + 1) == "." ? 3 : 4);
      if (at(body, i - 1) == "*") factors.push_back(between(body, i - 2, i - 1));
      if (at(body, end) == "*") factors.push_back(between(body, end + 1, end + 2));
    }
  }
  return names_in(followed(factors, is_same_for_all_threads));
}

Names NameUses::in_array_sizes_outside(const Names& kernels) const {
  std::vector<Code> sizes = array_sizes_;
  for (const std::string& kernel : kernels) {
    for (const Code body : code_of(kernel)) {
      std::erase_if(sizes, [&](Code size) {
        return std::less_equal{}(body.data(), size.data()) && std::less{}(size.data(), body.data() + body.size());
      });
    }
  }
  return names_in(followed(sizes, is_same_for_all_threads));
}

std::set<std::size_t> NameUses::files_with(const std::string& kernel) const {
  std::set<std::size_t> files;
  for (auto [entry, end] = functions_.equal_range(kernel); entry != end; ++entry) files.insert(entry->second.file);
  return files;
}

}  // namespace warpsweep::constants
