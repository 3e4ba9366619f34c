#include "commands/init/sizes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "commands/init/names.h"

namespace warpsweep::init {
namespace {

bool is_size(const std::string& name) { return meaning_of(name) <= Meaning::count; }

// Whether a group's index is scaled to give a thread's, and not used as a row's or a batch's number.
bool has_thread_index(const Body& body, const std::map<std::string, std::string>& arguments) {
  const Code code = body.code;
  bool has_groups = false;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].starts_with("@global")) return true;
    if (!code[i].starts_with("@group")) continue;
    has_groups = true;
    if (at(code, i + 1) == "*" && !arguments.contains(at(code, i + 2))) return true;
    if (at(code, i - 1) == "*" && !arguments.contains(at(code, i - 2))) return true;
  }
  return !has_groups;
}

// Whether each thread loops over the whole of that size, as in a matrix product.
bool loops_over(const Body& body, const std::string& name) {
  return std::ranges::any_of(body.bounds, [&](const auto& bound) {
    const auto start = body.assigned.find(bound.first);
    return has(body.bound_of(bound.first), name) && start != body.assigned.end() && start->second == Tokens{"0"};
  });
}

// Whether the token is the thread's or the group's index along that axis, or a variable computed from it.
bool follows_axis(const Body& body, const std::string& token, std::size_t axis) {
  const auto is_index = [&](const std::string& each) {
    return each == fmt::format("@global{}", axis) || each == fmt::format("@group{}", axis);
  };
  const auto value = body.assigned.find(token);
  return is_index(token) || (value != body.assigned.end() && std::ranges::any_of(value->second, is_index));
}

}  // namespace

Product Product::operator*(const Product& other) const {
  Product product{std::min<std::int64_t>(factor * other.factor, INT32_MAX), names};
  product.names.insert(product.names.end(), other.names.begin(), other.names.end());
  return product;
}

std::size_t Product::degree() const {
  return std::ranges::count_if(names, [](const std::string& name) { return !name.starts_with("WG_"); });
}

std::string Product::text() const {
  if (names.empty()) return fmt::to_string(factor);
  return fmt::format("{}{}", factor == 1 ? "" : fmt::format("{} * ", factor), fmt::join(names, " * "));
}

Sizes::Sizes(const Body& body, const std::vector<const Variable*>& variables, Settings parameters)
    : body_(body), parameters_(std::move(parameters)) {
  add_axes(variables);
  grid_counts_groups_ = !has_thread_index(body, axes_);
  const std::size_t dimensions = body.dimensions();
  std::vector<std::optional<Product>> shown(dimensions);
  Tokens taken;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    shown[axis] = guarded_size(axis);
    if (!shown[axis] && dimensions > 1 && !grid_counts_groups_) shown[axis] = row_length(axis);
    std::ranges::copy(shown[axis].value_or(Product{}).names, std::back_inserter(taken));
  }
  std::vector<Product> grid;
  grid.reserve(dimensions);
  for (const std::optional<Product>& size : shown)
    grid.push_back(size ? *size : named_size(grid.size(), dimensions, taken));
  grid_ = std::move(grid);
  choose_values();
}

// Arguments of one name share an axis, as the `cols` of two images do.
void Sizes::add_axes(const std::vector<const Variable*>& variables) {
  for (const Variable* variable : variables) {
    if (!variable->is_integer() || variable->type.bytes() == 1) continue;
    std::string name = variable->name;
    if (meaning_of(name) == Meaning::pitch && body_.dimensions() > 1) {
      axes_[variable->path] = "";
      continue;
    }
    const bool is_taken = std::ranges::count(parameters_, name, &Settings::value_type::first) > 0;
    if (is_taken || is_any(name, "memory in and or not True False")) name += "_";
    axes_[variable->path] = name;
    if (std::ranges::count(problem_, name, &Settings::value_type::first) == 0)
      problem_.emplace_back(name, usual_value(name));
  }
}

// The argument against which the kernel tests its index along that axis.
std::optional<Product> Sizes::guarded_size(std::size_t axis) const {
  for (const std::string& token : body_.code) {
    const auto bound = body_.bounds.find(token);
    if (bound == body_.bounds.end() || !follows_axis(body_, token, axis)) continue;
    auto size = sum_reach(bound->second, std::nullopt, 0);
    if (size && size->degree() > 0 && size->factor > 0) return size;
  }
  return std::nullopt;
}

// The n of a subscript [row * n + column], where the column is the index along that axis.
std::optional<Product> Sizes::row_length(std::size_t axis) const {
  const Code code = body_.code;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != "[") continue;
    std::vector<Code> terms = split_at(inside(between(code, i, i + 100), 0), "+");
    const auto is_column = [&](Code term) { return term.size() == 1 && follows_axis(body_, term[0], axis); };
    if (std::erase_if(terms, is_column) != 1 || terms.size() != 1) continue;
    const std::vector<Code> factors = split_at(terms.front(), "*");
    for (const Code factor : factors) {
      const auto size = axes_.find(at(factor, 0));
      if (factors.size() == 2 && factor.size() == 1 && size != axes_.end() && is_size(size->second))
        return Product{1, {size->second}};
    }
  }
  return std::nullopt;
}

Product Sizes::named_size(std::size_t axis, std::size_t dimensions, const Tokens& taken) {
  const auto named = [&](Meaning meaning) -> std::optional<Product> {
    const auto found = std::ranges::find(problem_, meaning, [](const auto& entry) { return meaning_of(entry.first); });
    return found == problem_.end() ? std::nullopt : std::optional(Product{1, {found->first}});
  };
  const auto width = named(Meaning::width);
  const auto height = named(Meaning::height);
  if (dimensions == 1 && height && grid_counts_groups_) return *height;
  if (dimensions == 1 && width && height && !named(Meaning::count)) return *width * *height;
  if (const auto own = named(dimensions == 1 ? Meaning::count : static_cast<Meaning>(axis))) return *own;
  // One that neither another axis of the grid nor a loop covers, as the third size of a matrix product.
  for (const auto& [name, value] : problem_) {
    if (meaning_of(name) == Meaning::count && !has(taken, name) && !loops_over(body_, name) && !grid_counts_groups_)
      return {1, {name}};
  }
  if (const auto count = named(Meaning::count); count && !grid_counts_groups_) return *count;
  const std::string name = dimensions == 1 ? "n" : std::array{"width", "height", "depth"}.at(axis);
  const bool is_taken = std::ranges::count(parameters_, name, &Settings::value_type::first) > 0;
  return {1, {problem_.emplace_back(is_taken ? name + "_" : name, 1).first}};
}

// A few million steps of work, in powers of two so that a kernel without a guard stays within its buffers.
void Sizes::choose_values() {
  Tokens spanned = threads().names;
  const bool loops = std::ranges::any_of(problem_, [&](const auto& axis) {
    return (is_size(axis.first) || has(spanned, axis.first) || axis.second == 1) && loops_over(body_, axis.first);
  });
  std::size_t degree = spanned.size() + (grid_counts_groups_ || loops ? 1 : 0);
  // Whatever scales an index is a size too, whatever its name.
  for (std::size_t i = 0; i < body_.code.size(); ++i) {
    if (body_.code[i] != "[") continue;
    const Product span = reach(inside(between(body_.code, i, i + 100), 0), {});
    degree = std::max(degree, span.degree());
    if (span.names.size() > 1) spanned.insert(spanned.end(), span.names.begin(), span.names.end());
  }
  const std::int64_t side =
      std::array{1 << 22, 2048, loops ? 512 : 128, 64}.at(std::clamp<std::size_t>(degree, 1, 4) - 1);
  for (auto& [name, value] : problem_) {
    if (is_size(name) || has(threads().names, name) || (value == 1 && (has(spanned, name) || loops_over(body_, name))))
      value = side;
  }
}

void Sizes::limit_grid(double most_threads, double most_width) {
  const Tokens names = threads().names;
  const auto can_shrink = [&](const auto& axis) { return has(names, axis.first) && axis.second > 1; };
  while ((value_of(threads()) > most_threads || value_of(grid_[0]) > most_width) &&
         std::ranges::any_of(problem_, can_shrink)) {
    for (auto& axis : problem_) axis.second = can_shrink(axis) ? axis.second.value_or(2) / 2 : axis.second;
  }
}

Product Sizes::threads() const {
  Product product;
  for (const Product& size : grid_) product = product * size;
  return product;
}

std::optional<Product> Sizes::bins() const {
  for (const Settings* settings : {&problem_, &parameters_}) {
    for (const auto& [name, value] : *settings) {
      if (meaning_of(name) == Meaning::bins) return Product{1, {name}};
    }
  }
  return std::nullopt;
}

std::optional<std::string> Sizes::axis_of(const Variable& variable) const {
  const auto found = axes_.find(variable.path);
  return found == axes_.end() || found->second.empty() ? std::nullopt : std::optional(found->second);
}

double Sizes::value_of(const Product& product) const {
  constexpr double usual_side = 256;
  double value = static_cast<double>(product.factor) * std::pow(usual_side, product.names.size() - product.degree());
  for (const Settings* settings : {&problem_, &parameters_}) {
    for (const auto& [name, number] : *settings) {
      for (const std::string& used : product.names) value *= used == name ? static_cast<double>(number.value_or(1)) : 1;
    }
  }
  return value;
}

}  // namespace warpsweep::init
