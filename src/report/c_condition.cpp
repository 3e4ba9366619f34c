#include "report/c_condition.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <vector>

#include "base/error.h"
#include "report/c_spelling.h"
#include "study/expression/functions.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

constexpr std::string_view arithmetic_in_c = R"(// Python's arithmetic. An overflow or a division by zero clears *ok.
#define WS_DISPATCH_MAX 9223372036854775807LL
#define WS_DISPATCH_MIN (-WS_DISPATCH_MAX - 1)
static inline long long ws_dispatch_add(int* ok, long long a, long long b) {
  return (b > 0 ? a > WS_DISPATCH_MAX - b : a < WS_DISPATCH_MIN - b) ? (*ok = 0) : a + b;
}
static inline long long ws_dispatch_subtract(int* ok, long long a, long long b) {
  return (b < 0 ? a > WS_DISPATCH_MAX + b : a < WS_DISPATCH_MIN + b) ? (*ok = 0) : a - b;
}
static inline long long ws_dispatch_multiply(int* ok, long long a, long long b) {
  if (a == 0 || b == 0) return 0;
  if (a > 0) return (b > 0 ? a > WS_DISPATCH_MAX / b : b < WS_DISPATCH_MIN / a) ? (*ok = 0) : a * b;
  return (b > 0 ? a < WS_DISPATCH_MIN / b : a < WS_DISPATCH_MAX / b) ? (*ok = 0) : a * b;
}
static inline long long ws_dispatch_floor_divide(int* ok, long long a, long long b) {
  if (b == 0) return *ok = 0;
  return b == -1 ? ws_dispatch_subtract(ok, 0, a) : a / b - (a % b != 0 && (a < 0) != (b < 0));
}
static inline long long ws_dispatch_modulo(int* ok, long long a, long long b) {
  if (b == 0) return *ok = 0;
  return b == -1 ? 0 : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
}
static inline long long ws_dispatch_ceil_div(int* ok, long long a, long long b) {
  return ws_dispatch_subtract(ok, 0, ws_dispatch_floor_divide(ok, ws_dispatch_subtract(ok, 0, a), b));
}
static inline long long ws_dispatch_power(int* ok, long long a, long long b) {
  long long result = b < 0 ? (*ok = 0) : 1;
  for (; b > 0; b /= 2) {
    if (b % 2 == 1) result = ws_dispatch_multiply(ok, result, a);
    if (b > 1) a = ws_dispatch_multiply(ok, a, a);
  }
  return result;
}
static inline long long ws_dispatch_shift_left(int* ok, long long a, long long b) {
  return a == 0 && b >= 0 ? 0 : ws_dispatch_multiply(ok, a, ws_dispatch_power(ok, 2, b));
}
static inline long long ws_dispatch_shift_right(int* ok, long long a, long long b) {
  return b > 62 ? -(a < 0) : ws_dispatch_floor_divide(ok, a, ws_dispatch_power(ok, 2, b));
}
static inline long long ws_dispatch_bit_and(long long a, long long b) { return a & b; }
static inline long long ws_dispatch_bit_or(long long a, long long b) { return a | b; }
static inline long long ws_dispatch_bit_xor(long long a, long long b) { return a ^ b; }
static inline int ws_dispatch_order(long long a, long long b) { return (a > b) - (a < b); }
static inline double ws_dispatch_real(int* ok, long long a) {
  return a > (1LL << 53) || a < -(1LL << 53) ? (*ok = 0) : (double)a;
}
static inline double ws_dispatch_finite(int* ok, double a) {
  const volatile double rounded = a;  // Or a product and a sum could be fused.
  return rounded - rounded == 0 ? rounded : (*ok = 0);
}
static inline double ws_dispatch_divide(int* ok, double a, double b) {
  return b == 0 ? (*ok = 0) : ws_dispatch_finite(ok, a / b);
}
static inline long long ws_dispatch_int(int* ok, double a) { return a > -9e18 && a < 9e18 ? (long long)a : (*ok = 0); }
static inline long long ws_dispatch_floor(int* ok, double a) {
  const long long whole = ws_dispatch_int(ok, a);
  return whole - ((double)whole > a);
}
static inline long long ws_dispatch_ceil(int* ok, double a) { return -ws_dispatch_floor(ok, -a); }
)";

struct Inexpressible : std::exception {};

// Lets are written out wherever they are used, and a compiler takes only so many brackets within each other.
CNumber within_limits(CNumber number) {
  constexpr std::size_t most_bytes = 16'384;
  constexpr int most_brackets = 100;
  int open = 0;
  for (const char c : number.code) {
    open += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (open > most_brackets) throw Inexpressible();
  }
  if (number.code.size() > most_bytes) throw Inexpressible();
  return number;
}

CNumber c_constant(const Value& value) {
  if (!value.is_number()) throw Inexpressible();
  return {c_number(value), !value.is_integer()};
}

std::string as_real(const CNumber& number) {
  return number.is_real ? number.code : fmt::format("ws_dispatch_real(&ok, {})", number.code);
}

CNumber on_integers(std::string_view function, const CNumber& a, const CNumber& b, std::string_view flag = "&ok, ") {
  if (a.is_real || b.is_real) throw Inexpressible();
  return {fmt::format("ws_dispatch_{}({}{}, {})", function, flag, a.code, b.code)};
}

CNumber c_arithmetic(Operator meaning, const CNumber& a, const CNumber& b) {
  const auto on_numbers = [&](std::string_view function, char symbol) {
    return a.is_real || b.is_real
               ? CNumber{fmt::format("ws_dispatch_finite(&ok, {} {} {})", as_real(a), symbol, as_real(b)), true}
               : on_integers(function, a, b);
  };
  switch (meaning) {
    case Operator::add:
      return on_numbers("add", '+');
    case Operator::subtract:
      return on_numbers("subtract", '-');
    case Operator::multiply:
      return on_numbers("multiply", '*');
    case Operator::divide:
      return {fmt::format("ws_dispatch_divide(&ok, {}, {})", as_real(a), as_real(b)), true};
    case Operator::floor_divide:
      return on_integers("floor_divide", a, b);
    case Operator::modulo:
      return on_integers("modulo", a, b);
    case Operator::power:
      return on_integers("power", a, b);
    case Operator::shift_left:
      return on_integers("shift_left", a, b);
    case Operator::shift_right:
      return on_integers("shift_right", a, b);
    case Operator::bit_and:
      return on_integers("bit_and", a, b, "");
    case Operator::bit_or:
      return on_integers("bit_or", a, b, "");
    default:
      return on_integers("bit_xor", a, b, "");
  }
}

CNumber c_unary(Operator meaning, const CNumber& operand) {
  if (meaning == Operator::plus) return operand;
  return c_arithmetic(meaning == Operator::invert ? Operator::bit_xor : Operator::multiply, operand, {"-1"});
}

// Integers go through a function, since compilers warn of comparisons whose outcome they can see.
std::string c_comparison(Operator meaning, const CNumber& a, const CNumber& b) {
  static const std::map<Operator, const char*> symbols{{Operator::less, "<"},    {Operator::less_equal, "<="},
                                                       {Operator::greater, ">"}, {Operator::greater_equal, ">="},
                                                       {Operator::equal, "=="},  {Operator::not_equal, "!="}};
  if (a.is_real || b.is_real) return fmt::format("({} {} {})", as_real(a), symbols.at(meaning), as_real(b));
  return fmt::format("({} {} 0)", on_integers("order", a, b, "").code, symbols.at(meaning));
}

std::string c_truth(const CNumber& number) { return c_comparison(Operator::not_equal, number, {"0"}); }

CNumber c_choice(const std::string& condition, const CNumber& a, const CNumber& b) {
  if (a.is_real != b.is_real) throw Inexpressible();
  return within_limits({fmt::format("({} ? {} : {})", condition, a.code, b.code), a.is_real});
}

CNumber c_call(std::string_view function, const std::vector<CNumber>& arguments) {
  CNumber first = arguments.front();
  if ((function == "min" || function == "max") && arguments.size() > 1) {
    for (auto next = arguments.begin() + 1; next != arguments.end(); ++next)
      first =
          c_choice(c_comparison(function == "min" ? Operator::less : Operator::greater, *next, first), *next, first);
    return first;
  }
  if (function == "ceil_div") return on_integers(function, first, arguments[1]);
  if (function == "round_up")
    return on_integers("multiply", on_integers("ceil_div", first, arguments[1]), arguments[1]);
  if (function == "abs")
    return c_choice(c_comparison(Operator::less, first, {"0"}), c_unary(Operator::negate, first), first);
  if (function != "int" && function != "floor" && function != "ceil") throw Inexpressible();
  return first.is_real ? CNumber{fmt::format("ws_dispatch_{}(&ok, {})", function, first.code)} : first;
}

// Whatever needs no unknown is left to the scope, so only arithmetic on the unknowns has to exist in C.
class CTranslator {
  using Kind = SyntaxNode::Kind;

 public:
  CTranslator(const Recipe& recipe, Scope& scope, const std::map<std::string, CNumber>& unknowns,
              const Expression& expression)
      : recipe_(recipe), scope_(scope), unknowns_(unknowns), expression_(expression) {}

  std::string truth(const SyntaxNode& node) {
    if (const auto value = known(node)) return value->truthy() ? "1" : "0";
    if (node.kind == Kind::comparison) return within_limits({chain(node)}).code;
    if (node.kind == Kind::logical_not) return fmt::format("(!{})", truth(node.children[0]));
    if (node.kind != Kind::logical_and && node.kind != Kind::logical_or) return c_truth(number(node));
    std::vector<std::string> parts;
    parts.reserve(node.children.size());
    for (const SyntaxNode& child : node.children) parts.push_back(truth(child));
    return within_limits({fmt::format("({})", fmt::join(parts, node.kind == Kind::logical_or ? " || " : " && "))}).code;
  }

 private:
  std::optional<Value> known(const SyntaxNode& node) {
    const SyntaxTree& whole = expression_.tree();
    try {
      return scope_.evaluate(Expression(SyntaxTree{node, whole.names, whole.locals}, "", ""));
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  CNumber number(const SyntaxNode& node) {
    const auto value = known(node);
    return value ? c_constant(*value) : within_limits(computed(node));
  }

  std::vector<CNumber> numbers(const std::vector<SyntaxNode>& nodes) {
    std::vector<CNumber> all;
    all.reserve(nodes.size());
    for (const SyntaxNode& node : nodes) all.push_back(number(node));
    return all;
  }

  CNumber computed(const SyntaxNode& node) {
    const auto& children = node.children;
    switch (node.kind) {
      case Kind::name:
        return named(expression_.names()[node.slot]);
      case Kind::unary:
        return c_unary(node.operators[0], number(children[0]));
      case Kind::binary:
        return c_arithmetic(node.operators[0], number(children[0]), number(children[1]));
      case Kind::comparison:
      case Kind::logical_not:
        return {truth(node)};
      case Kind::logical_and:
      case Kind::logical_or:
        return deciding_operand(node);
      case Kind::conditional:
        if (const auto condition = known(children[0])) return number(children[condition->truthy() ? 1 : 2]);
        return c_choice(truth(children[0]), number(children[1]), number(children[2]));
      case Kind::call:
        return c_call(function_name(node.slot), numbers(children));
      default:
        throw Inexpressible();
    }
  }

  CNumber named(const std::string& name) {
    if (const auto unknown = unknowns_.find(name); unknown != unknowns_.end()) return unknown->second;
    const Expression* const let = find_let(recipe_, name);
    if (!let) throw Inexpressible();
    return CTranslator(recipe_, scope_, unknowns_, *let).number(let->tree().root);
  }

  CNumber deciding_operand(const SyntaxNode& node) {
    const std::vector<CNumber> operands = numbers(node.children);
    CNumber rest = operands.back();
    for (auto each = operands.rbegin() + 1; each != operands.rend(); ++each)
      rest =
          node.kind == Kind::logical_or ? c_choice(c_truth(*each), *each, rest) : c_choice(c_truth(*each), rest, *each);
    return rest;
  }

  std::string membership(const CNumber& item, const SyntaxNode& list) {
    std::vector<CNumber> items;
    if (const auto value = known(list); value && value->is_list()) {
      for (const Value& each : value->list()) items.push_back(c_constant(each));
    } else if (list.kind == Kind::list) {
      items = numbers(list.children);
    } else {
      throw Inexpressible();
    }
    // A sum evaluates every item, as making the list does.
    std::string matches = "0";
    for (const CNumber& each : items)
      matches = within_limits({fmt::format("{} + {}", matches, c_comparison(Operator::equal, item, each))}).code;
    return c_truth({matches});
  }

  std::string chain(const SyntaxNode& node) {
    std::vector<std::string> links;
    for (std::size_t i = 0; i < node.operators.size(); ++i) {
      const Operator meaning = node.operators[i];
      const CNumber left = number(node.children[i]);
      if (meaning == Operator::in || meaning == Operator::not_in) {
        links.push_back((meaning == Operator::in ? "" : "!") + membership(left, node.children[i + 1]));
      } else {
        links.push_back(c_comparison(meaning, left, number(node.children[i + 1])));
      }
    }
    return fmt::format("({})", fmt::join(links, " && "));
  }

  const Recipe& recipe_;
  Scope& scope_;
  const std::map<std::string, CNumber>& unknowns_;
  const Expression& expression_;
};

}  // namespace

std::string_view c_condition_helpers() { return arithmetic_in_c; }

std::optional<std::string> c_condition(const Recipe& recipe, Scope& scope,
                                       const std::map<std::string, CNumber>& unknowns) {
  const auto truth_of = [&](const Expression& rule) {
    return CTranslator(recipe, scope, unknowns, rule).truth(rule.tree().root);
  };
  std::vector<std::string> parts;
  try {
    for (const Expression& constraint : recipe.constraints) parts.push_back(truth_of(constraint));
    for (const SkipRule& skip : recipe.skips) parts.push_back("!" + truth_of(skip.when));
  } catch (const Inexpressible&) {
    return std::nullopt;
  }
  return parts.empty() ? "1" : fmt::to_string(fmt::join(parts, " && "));
}

}  // namespace warpsweep
