#include "study/expression/syntax_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/size_limits.h"
#include "study/expression/functions.h"
#include "study/expression/tokens.h"

namespace warpsweep {
namespace {

struct BinaryOperator {
  std::string_view symbol;
  Operator meaning;
  int level;  // Higher binds tighter; 0 is a comparison.
};

constexpr int unary_level = 7;
constexpr std::array<BinaryOperator, 18> binary_operators{{
    {"<", Operator::less, 0},
    {"<=", Operator::less_equal, 0},
    {">", Operator::greater, 0},
    {">=", Operator::greater_equal, 0},
    {"==", Operator::equal, 0},
    {"!=", Operator::not_equal, 0},
    {"in", Operator::in, 0},
    {"|", Operator::bit_or, 1},
    {"^", Operator::bit_xor, 2},
    {"&", Operator::bit_and, 3},
    {"<<", Operator::shift_left, 4},
    {">>", Operator::shift_right, 4},
    {"+", Operator::add, 5},
    {"-", Operator::subtract, 5},
    {"*", Operator::multiply, 6},
    {"/", Operator::divide, 6},
    {"//", Operator::floor_divide, 6},
    {"%", Operator::modulo, 6},
}};

class Parser {
  using Kind = SyntaxNode::Kind;

 public:
  explicit Parser(std::string_view text) : tokens_(tokenize(text)) {}

  SyntaxTree parse() {
    SyntaxTree tree{conditional()};
    if (tokens_[next_].kind != Token::Kind::end) throw unexpected();
    number_names(tree.root, tree);
    return tree;
  }

 private:
  static void check_depth(std::size_t depth) {
    if (depth > limits::expression_depth) {
      throw InputError(fmt::format("the expression is deeper than the limit of {}", limits::expression_depth));
    }
  }

  static void adopt(SyntaxNode& parent, SyntaxNode child) {
    parent.depth = std::max(parent.depth, child.depth + 1);
    check_depth(parent.depth);
    parent.children.push_back(std::move(child));
  }

  static SyntaxNode over(Kind kind, SyntaxNode child, std::vector<Operator> operators = {}) {
    SyntaxNode node{.kind = kind, .operators = std::move(operators)};
    adopt(node, std::move(child));
    return node;
  }

  // Every rule that can call itself goes through here, so the stack stays small.
  SyntaxNode nested(SyntaxNode (Parser::*rule)()) {
    check_depth(++nesting_);
    SyntaxNode node = (this->*rule)();
    --nesting_;
    return node;
  }

  InputError unexpected() const {
    const Token& token = tokens_[next_];
    return InputError{token.kind == Token::Kind::end ? "the expression ends too soon"
                                                     : fmt::format("unexpected '{}'", token.text)};
  }

  bool accept(std::string_view symbol) {
    if (tokens_[next_].kind != Token::Kind::symbol || tokens_[next_].text != symbol) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) throw unexpected();
  }

  std::optional<Operator> accept_operator(int level) {
    if (level == 0 && accept("not")) {
      expect("in");
      return Operator::not_in;
    }
    for (const BinaryOperator& candidate : binary_operators) {
      if (candidate.level == level && accept(candidate.symbol)) return candidate.meaning;
    }
    return std::nullopt;
  }

  SyntaxNode conditional() {
    SyntaxNode value = disjunction();
    if (!accept("if")) return value;
    SyntaxNode node = over(Kind::conditional, disjunction());
    adopt(node, std::move(value));
    expect("else");
    adopt(node, nested(&Parser::conditional));
    return node;
  }

  SyntaxNode chain(std::string_view word, Kind kind, SyntaxNode (Parser::*operand)()) {
    SyntaxNode first = (this->*operand)();
    if (!accept(word)) return first;
    SyntaxNode node = over(kind, std::move(first));
    do adopt(node, (this->*operand)());
    while (accept(word));
    return node;
  }

  SyntaxNode disjunction() { return chain("or", Kind::logical_or, &Parser::conjunction); }
  SyntaxNode conjunction() { return chain("and", Kind::logical_and, &Parser::negation); }
  SyntaxNode negation() { return accept("not") ? over(Kind::logical_not, nested(&Parser::negation)) : comparison(); }

  SyntaxNode comparison() {
    SyntaxNode node = over(Kind::comparison, binary(1));
    while (const auto meaning = accept_operator(0)) {
      node.operators.push_back(*meaning);
      adopt(node, binary(1));
    }
    return node.operators.empty() ? std::move(node.children.front()) : std::move(node);
  }

  SyntaxNode binary(int level) {
    if (level == unary_level) return unary();
    SyntaxNode left = binary(level + 1);
    while (const auto meaning = accept_operator(level)) {
      left = over(Kind::binary, std::move(left), {*meaning});
      adopt(left, binary(level + 1));
    }
    return left;
  }

  SyntaxNode unary() {
    if (accept("-")) return over(Kind::unary, nested(&Parser::unary), {Operator::negate});
    if (accept("+")) return over(Kind::unary, nested(&Parser::unary), {Operator::plus});
    if (accept("~")) return over(Kind::unary, nested(&Parser::unary), {Operator::invert});
    SyntaxNode node = atom();
    while (accept("[")) {
      node = over(Kind::index, std::move(node));
      adopt(node, nested(&Parser::conditional));
      expect("]");
    }
    if (!accept("**")) return node;
    node = over(Kind::binary, std::move(node), {Operator::power});
    adopt(node, nested(&Parser::unary));
    return node;
  }

  SyntaxNode atom() {
    if (accept("[")) return sequence("]");
    if (accept("(")) {
      SyntaxNode node = sequence(")");
      const bool is_tuple = node.kind != Kind::list || node.children.size() != 1 || tokens_[next_ - 2].text == ",";
      return is_tuple ? std::move(node) : std::move(node.children.front());
    }
    const Token& token = tokens_[next_];
    if (token.kind != Token::Kind::literal && token.kind != Token::Kind::word) throw unexpected();
    ++next_;
    if (token.kind == Token::Kind::literal) return {.kind = Kind::constant, .constant = token.value};
    if (!accept("(")) return {.kind = Kind::name, .constant = Value(token.text)};
    SyntaxNode node = sequence(")");
    if (node.kind == Kind::comprehension) node = over(Kind::list, std::move(node));
    node.kind = Kind::call;
    node.slot = find_function(token.text, node.children.size());
    return node;
  }

  // A comprehension's children are its source, its item and an optional condition.
  SyntaxNode sequence(std::string_view close) {
    SyntaxNode node{.kind = Kind::list};
    while (!accept(close)) {
      SyntaxNode item = nested(&Parser::conditional);
      if (node.children.empty() && accept("for")) {
        if (tokens_[next_].kind != Token::Kind::word) throw unexpected();
        node = {.kind = Kind::comprehension, .constant = Value(tokens_[next_++].text)};
        expect("in");
        adopt(node, nested(&Parser::disjunction));
        adopt(node, std::move(item));
        if (accept("if")) adopt(node, nested(&Parser::disjunction));
      } else {
        adopt(node, std::move(item));
        if (accept(",")) continue;
      }
      expect(close);
      break;
    }
    return node;
  }

  // A second pass, since a comprehension's item comes before the variable that it uses.
  void number_names(SyntaxNode& node, SyntaxTree& tree) {
    if (node.kind == Kind::name) {
      const std::string& name = node.constant.text();
      const auto local = std::ranges::find(variables_.rbegin(), variables_.rend(), name);
      if (local != variables_.rend()) {
        node.kind = Kind::local;
        node.slot = variables_.rend() - local - 1;
        return;
      }
      node.slot = std::ranges::find(tree.names, name) - tree.names.begin();
      if (node.slot == tree.names.size()) tree.names.push_back(name);
      return;
    }
    const bool binds = node.kind == Kind::comprehension;
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      if (binds && i == 1) {
        node.slot = variables_.size();
        variables_.push_back(node.constant.text());
        tree.locals = std::max(tree.locals, variables_.size());
      }
      number_names(node.children[i], tree);
    }
    if (binds) variables_.pop_back();
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t nesting_ = 0;
  std::vector<std::string> variables_;
};

}  // namespace

SyntaxTree parse_syntax(std::string_view text) {
  if (text.size() > limits::text_bytes) {
    throw InputError(fmt::format("the expression is longer than the limit of {} bytes", limits::text_bytes));
  }
  return Parser(text).parse();
}

}  // namespace warpsweep
