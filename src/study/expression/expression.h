#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "study/expression/syntax_tree.h"

namespace warpsweep {

// A parsed expression that remembers its place, such as "blur.json: arguments[0].count".
class Expression {
 public:
  Expression(std::string_view text, std::string where);
  Expression(Value constant, std::string where);
  Expression(SyntaxTree tree, std::string text, std::string where);

  const SyntaxTree& tree() const { return *tree_; }
  const std::vector<std::string>& names() const { return tree_->names; }
  const std::string& text() const { return text_; }
  const std::string& where() const { return where_; }

 private:
  std::string text_;
  std::string where_;
  std::shared_ptr<const SyntaxTree> tree_;
};

// Text in which {NAME} stands for that name's value, as an expression.
Expression parse_template(std::string_view text, const std::string& where);

// A number written with an exponent, such as 1e6, is an integer where it has no fraction.
Value number_as_written(double number, std::string_view text);

}  // namespace warpsweep
