#include "study/lint/word_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/enum_names.h"
#include "study/model/memory_names.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

// The names and the texts that one side of a comparison may stand for, or that it lists.
struct ComparedSide {
  std::set<std::string> names;  // Without the lets, which are followed.
  std::set<std::string> lets;
  std::set<std::string> words;
  bool is_list = false;
  bool is_computed = false;
};

void gather_side(const Recipe& recipe, const Expression& expression, const SyntaxNode& node, ComparedSide& side) {
  using Kind = SyntaxNode::Kind;
  if (node.kind == Kind::constant && node.constant.is_text()) {
    side.words.insert(node.constant.text());
  } else if (node.kind == Kind::name) {
    const std::string& name = expression.names()[node.slot];
    const Expression* let = find_let(recipe, name);
    if (!let) side.names.insert(name);
    if (let != nullptr && side.lets.insert(name).second) gather_side(recipe, *let, let->tree().root, side);
  } else if (node.kind == Kind::list || node.kind == Kind::conditional) {
    side.is_list |= node.kind == Kind::list;
    for (std::size_t i = node.kind == Kind::conditional ? 1 : 0; i < node.children.size(); ++i)
      gather_side(recipe, expression, node.children[i], side);
  } else {
    side.is_computed = true;
  }
}

template <class Enum>
std::vector<std::string> words_of() {
  const auto names = names_of(Enum{});
  return {names.begin(), names.end()};
}

// `subject` must be nothing but the name: a choice between it and something else may equal any word.
template <class Matches>
void check_side(const ComparedSide& subject, const std::set<std::string>& words, Matches matches) {
  static const std::map<std::string, std::vector<std::string>> vocabularies{
      {"memory", words_of<Space>()}, {"device.backend", backend_names()}, {"device.vendor", words_of<Vendor>()}};
  if (subject.names.size() != 1 || !subject.words.empty() || subject.is_computed) return;
  const std::string& name = *subject.names.begin();
  if (!vocabularies.contains(name)) return;
  const std::vector<std::string>& values = vocabularies.at(name);
  for (const std::string& word : words) {
    if (std::ranges::any_of(values, [&](const std::string& value) { return matches(value, word); })) continue;
    if (const auto meant = find_memory_alias(word); meant && name == "memory")
      throw InputError(fmt::format("memory is never '{}'; expressions call it '{}'", word, name_of(*meant)));
    throw InputError(unknown_name(name, word, values));
  }
}

void check_comparisons(const Recipe& recipe, const Expression& expression, const SyntaxNode& node) {
  for (const SyntaxNode& child : node.children) check_comparisons(recipe, expression, child);
  if (node.kind != SyntaxNode::Kind::comparison) return;
  for (std::size_t i = 0; i < node.operators.size(); ++i) {
    if (node.operators[i] < Operator::equal) continue;
    ComparedSide left;
    ComparedSide right;
    gather_side(recipe, expression, node.children[i], left);
    gather_side(recipe, expression, node.children[i + 1], right);
    const bool seeks_substring = node.operators[i] >= Operator::in && !right.is_list;
    const auto matches = [&](const std::string& part, const std::string& whole) {
      return seeks_substring ? whole.find(part) != std::string::npos : part == whole;
    };
    check_side(left, right.words, matches);
    check_side(right, left.words,
               [&](const std::string& whole, const std::string& part) { return matches(part, whole); });
  }
}

}  // namespace

void check_compared_words(const Recipe& recipe, const Expression& expression) {
  located(expression.where(), [&] { check_comparisons(recipe, expression, expression.tree().root); });
}

}  // namespace warpsweep
