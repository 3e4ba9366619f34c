#include "study/expression/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace warpsweep {

Expression::Expression(std::string_view text, std::string where) : text_(text), where_(std::move(where)) {
  try {
    tree_ = std::make_shared<SyntaxTree>(parse_syntax(text));
  } catch (const InputError& error) {
    throw LocatedError(where_, fmt::format("{}, in \"{:.200}\"", error.what(), text));
  }
}

Expression::Expression(Value constant, std::string where)
    : text_(constant.display()),
      where_(std::move(where)),
      tree_(std::make_shared<SyntaxTree>(SyntaxTree{.root = {.constant = std::move(constant)}})) {}

Expression::Expression(SyntaxTree tree, std::string text, std::string where)
    : text_(std::move(text)), where_(std::move(where)), tree_(std::make_shared<SyntaxTree>(std::move(tree))) {}

Expression parse_template(std::string_view text, const std::string& where) {
  SyntaxTree tree{.root = {.kind = SyntaxNode::Kind::interpolation}};
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t open = rest.find('{');
    tree.root.children.push_back({.constant = Value(std::string(rest.substr(0, open)))});
    if (open == std::string_view::npos) break;
    if (rest.substr(open).starts_with("{{")) {
      tree.root.children.push_back({.constant = Value(std::string("{"))});
      rest.remove_prefix(open + 2);
      continue;
    }
    const std::size_t close = rest.find('}', open);
    if (close == std::string_view::npos)
      throw LocatedError(where, fmt::format("a '{{' is never closed, in \"{}\"", text));
    tree.root.children.push_back({.kind = SyntaxNode::Kind::name, .slot = tree.names.size()});
    tree.names.push_back(trimmed(rest.substr(open + 1, close - open - 1)));
    rest.remove_prefix(close + 1);
  }
  return {std::move(tree), std::string(text), where};
}

Value number_as_written(double number, std::string_view text) {
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p63;
  return is_whole && text.find_first_of("eE") != std::string_view::npos ? Value(static_cast<std::int64_t>(number))
                                                                        : Value(number);
}

}  // namespace warpsweep
