#include "study/expression/operators.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/size_limits.h"

namespace warpsweep {
namespace {

[[noreturn]] void overflow() { throw InputError("the result overflows 64 bits"); }
[[noreturn]] void zero_divisor() { throw InputError("division by zero"); }
[[noreturn]] void not_a_number(const Value& value) {
  throw InputError(fmt::format("'{}' is not {}", value.display(), value.is_number() ? "an integer" : "a number"));
}

std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) overflow();
  return product;
}

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = checked_product(result, base);
    if (exponent > 1) base = checked_product(base, base);
  }
  return result;
}

std::int64_t floored(Operator meaning, std::int64_t a, std::int64_t b) {
  if (b == 0) zero_divisor();
  if (b == -1) return meaning == Operator::modulo ? 0 : checked_product(a, -1);
  const bool rounds_down = a % b != 0 && (a < 0) != (b < 0);
  if (meaning == Operator::modulo) return a % b + (rounds_down ? b : 0);
  return a / b - (rounds_down ? 1 : 0);
}

std::int64_t shifted(Operator meaning, std::int64_t a, std::int64_t count) {
  if (count < 0) throw InputError("a shift by a negative count");
  if (meaning == Operator::shift_right || a == 0) return a >> std::min<std::int64_t>(count, 63);
  if (count > 63 || (a << count >> count) != a) overflow();
  return a << count;
}

std::int64_t integer_arithmetic(Operator meaning, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  switch (meaning) {
    case Operator::add:
      if (__builtin_add_overflow(a, b, &result)) overflow();
      return result;
    case Operator::subtract:
      if (__builtin_sub_overflow(a, b, &result)) overflow();
      return result;
    case Operator::multiply:
      return checked_product(a, b);
    case Operator::floor_divide:
    case Operator::modulo:
      return floored(meaning, a, b);
    case Operator::power:
      return integer_power(a, b);
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    case Operator::bit_xor:
      return a ^ b;
    default:
      return shifted(meaning, a, b);
  }
}

double real_arithmetic(Operator meaning, double a, double b) {
  if (meaning == Operator::add) return a + b;
  if (meaning == Operator::subtract) return a - b;
  if (meaning == Operator::multiply) return a * b;
  if (meaning == Operator::power) {
    if (a == 0 && b < 0) zero_divisor();
    return std::pow(a, b);
  }
  if (b == 0) zero_divisor();
  if (meaning == Operator::divide) return a / b;
  double remainder = std::fmod(a, b);
  if (remainder != 0 && (remainder < 0) != (b < 0)) remainder += b;
  return meaning == Operator::modulo ? remainder : std::round((a - remainder) / b);
}

Value joined(const Value& left, const Value& right) {
  if (left.is_text()) {
    if (left.text().size() + right.text().size() > limits::text_bytes) {
      throw InputError(fmt::format("the text is longer than the limit of {} bytes", limits::text_bytes));
    }
    return Value(left.text() + right.text());
  }
  check_list_size(left.list().size() + right.list().size());
  Value::List items = left.list();
  items.insert(items.end(), right.list().begin(), right.list().end());
  return Value(std::move(items));
}

// A double cannot hold every 64-bit integer.
long double exactly(const Value& number) {
  return number.is_integer() ? static_cast<long double>(number.integer()) : number.real();
}

std::partial_ordering order(const Value& left, const Value& right) {
  if (left.is_integer() && right.is_integer()) return left.integer() <=> right.integer();
  if (left.is_number() && right.is_number()) return exactly(left) <=> exactly(right);
  if (left.is_text() && right.is_text()) return left.text() <=> right.text();
  throw InputError(fmt::format("'{}' and '{}' cannot be ordered", left.display(), right.display()));
}

bool equal(const Value& left, const Value& right) {
  return left.is_number() && right.is_number() ? std::is_eq(order(left, right)) : left == right;
}

bool contains(const Value& whole, const Value& part) {
  if (whole.is_text() && part.is_text()) return whole.text().find(part.text()) != std::string::npos;
  return std::ranges::any_of(list_of(whole), [&](const Value& item) { return equal(item, part); });
}

}  // namespace

Value apply_unary(Operator meaning, const Value& operand) {
  if (meaning == Operator::invert) return apply_binary(Operator::bit_xor, operand, Value(std::int64_t{-1}));
  return apply_binary(Operator::multiply, operand, Value(std::int64_t{meaning == Operator::negate ? -1 : 1}));
}

Value apply_binary(Operator meaning, const Value& left, const Value& right) {
  const bool gives_real = meaning == Operator::divide || (meaning == Operator::power && right.integer() < 0);
  if (left.is_integer() && right.is_integer() && !gives_real) {
    const std::int64_t result = integer_arithmetic(meaning, left.integer(), right.integer());
    const bool is_logical = meaning >= Operator::bit_and && std::max(left.kind(), right.kind()) == Value::Kind::boolean;
    return is_logical ? Value(result != 0) : Value(result);
  }
  const bool is_past_doubles = std::max(std::abs(left.real()), std::abs(right.real())) >= 0x1p53;
  if (meaning == Operator::divide && left.is_integer() && right.integer() != 0 && is_past_doubles)
    return Value(static_cast<double>(exactly(left) / exactly(right)));
  if (meaning == Operator::add && !left.is_number() && left.kind() == right.kind()) return joined(left, right);
  if (!left.is_number() || !right.is_number()) not_a_number(left.is_number() ? right : left);
  if (meaning >= Operator::shift_left) not_a_number(left.is_integer() ? right : left);
  const double result = real_arithmetic(meaning, left.real(), right.real());
  if (std::isnan(result)) throw InputError("the result is not a real number");
  if (std::isinf(result)) overflow();
  return Value(result);
}

bool apply_comparison(Operator meaning, const Value& left, const Value& right) {
  switch (meaning) {
    case Operator::less:
      return std::is_lt(order(left, right));
    case Operator::less_equal:
      return std::is_lteq(order(left, right));
    case Operator::greater:
      return std::is_gt(order(left, right));
    case Operator::greater_equal:
      return std::is_gteq(order(left, right));
    case Operator::equal:
      return equal(left, right);
    case Operator::not_equal:
      return !equal(left, right);
    default:
      return contains(right, left) == (meaning == Operator::in);
  }
}

std::int64_t whole_number(const Value& value) {
  if (value.is_integer()) return value.integer();
  if (!value.is_number()) not_a_number(value);
  if (value.real() != std::floor(value.real()))
    throw InputError(fmt::format("{} is not a whole number", value.display()));
  if (value.real() >= 0x1p63 || value.real() < -0x1p63) overflow();
  return static_cast<std::int64_t>(value.real());
}

const Value::List& list_of(const Value& value) {
  if (!value.is_list()) throw InputError(fmt::format("'{}' is not a list", value.display()));
  return value.list();
}

void check_list_size(std::uint64_t items) {
  if (items > limits::list_items)
    throw InputError(fmt::format("the lists pass the limit of {} items", limits::list_items));
}

Value flat_list(Value::List items) {
  if (std::ranges::any_of(items, &Value::is_list)) throw InputError("a list cannot hold a list");
  return Value(std::move(items));
}

}  // namespace warpsweep
