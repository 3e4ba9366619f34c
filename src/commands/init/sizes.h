#pragma once

#include "commands/init/body.h"
#include "commands/init/variables.h"

namespace warpsweep::init {

// A number times some of the config's names, such as 3 * width * height.
struct Product {
  std::int64_t factor = 1;
  Tokens names;

  Product operator*(const Product& other) const;
  std::size_t degree() const;  // The group's sizes do not count.
  std::string text() const;
};

using Settings = std::vector<std::pair<std::string, std::optional<std::int64_t>>>;  // A blank has no value.

// Guesses the problem's axes, the grid, and how far an index can reach.
class Sizes {
 public:
  Sizes(const Body& body, const std::vector<const Variable*>& variables, Settings parameters);

  const Settings& problem() const { return problem_; }
  const std::vector<Product>& grid() const { return grid_; }
  bool grid_counts_groups() const { return grid_counts_groups_; }
  bool is_guarded() const { return grid_counts_groups_ || guarded_size(0); }
  Product threads() const;
  std::optional<Product> bins() const;

  // The problem's axis for an integer argument; none for a pitch.
  std::optional<std::string> axis_of(const Variable& variable) const;

  // One past the greatest value of the expression, if each term but the largest stays within that one's last step.
  // A term with a pitch counts as 0, and one that cannot be followed as `unknown`.
  Product reach(Code expression, const Product& unknown) const;
  double value_of(const Product& product) const;
  bool hides_a_size(Code expression) const;  // It cannot be followed, and grows with an argument beside the grid's.
  void limit_grid(double most_threads, double most_width);

 private:
  void add_axes(const std::vector<const Variable*>& variables);
  std::optional<Product> guarded_size(std::size_t axis) const;
  std::optional<Product> row_length(std::size_t axis) const;
  Product named_size(std::size_t axis, std::size_t dimensions, const Tokens& taken);
  void choose_values();
  std::optional<Product> sum_reach(Code code, const std::optional<Product>& unknown, int depth) const;
  std::optional<Product> term_reach(Code term, int depth) const;
  std::optional<Product> name_reach(const std::string& name, int depth) const;

  const Body& body_;
  Settings parameters_;
  Settings problem_;
  std::map<std::string, std::string> axes_;  // By the argument's path. Empty for a pitch.
  std::vector<Product> grid_;
  bool grid_counts_groups_ = false;
  mutable int steps_left_ = 100'000;  // Variables may refer to each other in a ring.
};

}  // namespace warpsweep::init
