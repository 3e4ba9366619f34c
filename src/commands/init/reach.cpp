#include <algorithm>

#include "base/text.h"
#include "commands/init/sizes.h"

namespace warpsweep::init {

Product Sizes::reach(Code expression, const Product& unknown) const {
  if (const auto index = constant_value(expression)) return {std::clamp<std::int64_t>(*index, 0, INT32_MAX - 1) + 1};
  return sum_reach(expression, unknown, 0).value_or(unknown);
}

bool Sizes::hides_a_size(Code expression) const {
  if (sum_reach(expression, std::nullopt, 0)) return false;
  Tokens names(expression.begin(), expression.end());
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const auto* origins : {&body_.assigned, &body_.bounds}) {
      if (origins->contains(names[i]))
        std::ranges::copy_if(origins->at(names[i]), std::back_inserter(names),
                             [&](const auto& name) { return !has(names, name); });
    }
  }
  return std::ranges::any_of(axes_, [&](const auto& axis) {
    return has(names, axis.first) && !axis.second.empty() && !has(threads().names, axis.second) &&
           value_of({1, {axis.second}}) > 1;
  });
}

std::optional<Product> Sizes::sum_reach(Code code, const std::optional<Product>& unknown, int depth) const {
  if (depth > 16 || --steps_left_ < 0) return std::nullopt;
  std::optional<Product> largest;
  const auto rank = [&](const Product& product) {
    return std::pair{product.factor == 0 ? 0 : product.degree(), value_of(product)};
  };
  for (const Code term : split_at(code, "+ -")) {
    std::optional<Product> product = term_reach(term, depth);
    if (!product) product = unknown;
    if (!product) return std::nullopt;
    if (!largest || rank(*product) > rank(*largest)) largest = std::move(product);
  }
  return largest;
}

std::optional<Product> Sizes::term_reach(Code term, int depth) const {
  term = term.first(next_stop(term, 0, "/ >>"));  // Leaving a divisor out errs on the safe side.
  if (const std::size_t modulo = next_stop(term, 0, "%"); modulo < term.size()) term = term.subspan(modulo + 1);
  const std::vector<Code> factors = split_at(term, "*");
  // A group's index times its size, however that is spelled, spans the grid.
  for (const Code factor : factors) {
    if (at(factor, 0).starts_with("@group") && !grid_counts_groups_) return name_reach(factor[0], depth);
  }
  Product product;
  for (const Code factor : factors) {
    std::optional<Product> part;
    if (factor.size() == 1) {
      part = name_reach(factor[0], depth);
    } else if (at(factor, 0) == "(" && closing(factor, 0) + 1 == factor.size()) {
      part = sum_reach(inside(factor, 0), std::nullopt, depth + 1);
    } else if (const auto arguments = split_at(inside(factor, 1), ",");
               arguments.size() >= 2 && is_any(factor[0], "mad24 mul24 __mul24 __umul24")) {
      const auto left = sum_reach(arguments[0], std::nullopt, depth + 1);
      const auto right = sum_reach(arguments[1], std::nullopt, depth + 1);
      if (left && right) part = *left * *right;
      if (part && part->factor == 0 && arguments.size() == 3) part = sum_reach(arguments[2], std::nullopt, depth + 1);
    } else if (!arguments.empty() && is_any(factor[0], "min clamp")) {
      part = sum_reach(arguments.back(), std::nullopt, depth + 1);
    }
    if (!part || product.names.size() > 8) return std::nullopt;
    product = product * *part;
  }
  return product;
}

std::optional<Product> Sizes::name_reach(const std::string& name, int depth) const {
  if (const auto axis = axes_.find(name); axis != axes_.end())
    return axis->second.empty() ? Product{0} : Product{1, {axis->second}};
  if (std::ranges::count(parameters_, name, &Settings::value_type::first) > 0) return Product{1, {name}};
  if (name.starts_with("@global") || name.starts_with("@group")) {
    const auto axis = static_cast<std::size_t>(name.back() - '0');
    return axis < grid_.size() ? std::optional(grid_[axis]) : std::nullopt;
  }
  if (const auto bound = body_.bounds.find(name); bound != body_.bounds.end()) {
    if (auto product = sum_reach(bound->second, std::nullopt, depth + 1)) return product;
  }
  if (name.starts_with("@local") || name.starts_with("@size"))
    return Product{1, {std::string("WG_") + "XYZ"[name.back() - '0']}};
  if (const auto value = body_.assigned.find(name); value != body_.assigned.end()) {
    // A counter that starts from a number may end anywhere.
    if (value->second == Tokens{"0"}) return std::nullopt;
    return sum_reach(value->second, std::nullopt, depth + 1);
  }
  const auto number = constant_value(Code(&name, 1));
  return number ? std::optional(Product{std::clamp<std::int64_t>(*number, 0, INT32_MAX)}) : std::nullopt;
}

}  // namespace warpsweep::init
