#include "commands/tune/freedom.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>

#include "study/model/auto_shapes.h"

namespace warpsweep {
namespace {

using capture::AxisRule;
using capture::Geometry;
using capture::GridRule;
using capture::Sizes;

constexpr std::size_t enough_shapes = 4;
constexpr std::size_t most_shapes = 40;
constexpr std::int64_t least_useful_threads = 32;

bool has_thread_for_each_item(const AxisTraits& axis) { return axis.reads_thread && axis.follows_group_size; }

// Threads that do not work together have no need of their group, unless it has a say in the result.
bool uses_group_idly(const KernelTraits& traits, const AxisTraits& axis) {
  return traits.is_exact && !traits.has_barrier && !traits.has_shared_memory && !traits.uses_warps &&
         !axis.only_deals_out_items;
}

// Numbers that the kernel's test of its index may be made of.
std::set<std::int64_t> known_extents(const KernelTraits& traits, const capture::RecordedLaunch& launch) {
  std::set<std::int64_t> numbers(traits.tested_numbers.begin(), traits.tested_numbers.end());
  numbers.insert(traits.tested_scales.begin(), traits.tested_scales.end());
  for (const capture::RecordedArgument& argument : launch.arguments) {
    if (argument.kind != capture::RecordedArgument::Kind::value) continue;
    for (std::size_t at = 0; at + sizeof(std::int32_t) <= argument.value.size(); at += sizeof(std::int32_t)) {
      std::int32_t word = 0;
      std::memcpy(&word, &argument.value[at], sizeof word);
      numbers.insert(word);
    }
  }
  std::erase_if(numbers, [](std::int64_t number) { return number < 1 || number > INT32_MAX; });
  return numbers;
}

// A launch may cover only a part of what the kernel tests for, and surplus threads then get past the test. Trials show
// that only if such threads always write. Otherwise the launch must end where the items do: at a number that the kernel
// knows, a product of two, or a count of vectors.
bool test_stops_surplus_threads(const KernelTraits& traits, const capture::RecordedLaunch& launch, std::size_t axis) {
  if (traits.always_writes_an_output) return true;
  const std::int64_t end = launch.grid_offset.at(axis) + launch.geometry.threads.at(axis);
  const std::int64_t last_group = end - launch.as_run().work_group.value_or(Sizes{1, 1, 1}).at(axis);
  const auto ends_there = [&](std::int64_t items) { return last_group <= items && items <= end; };
  const std::set<std::int64_t> extents = known_extents(traits, launch);
  return std::ranges::any_of(extents, [&](std::int64_t extent) {
    const auto counts_vectors = [&](unsigned shift) {
      return (traits.tested_scales.contains(shift) || traits.tested_scales.contains(1U << shift)) &&
             ends_there(extent >> shift);
    };
    return ends_there(extent) || std::ranges::any_of(std::array{1U, 2U, 3U, 4U}, counts_vectors) ||
           std::ranges::any_of(extents, [&](std::int64_t other) { return ends_there(extent * other); });
  });
}

GridRule rule_for(const KernelTraits& traits, const capture::RecordedLaunch& launch) {
  // A tree of sums whose steps are compiled in reads the places of the threads that are gone.
  const bool has_array_by_thread = traits.shared_items && traits.shares_by_thread;
  GridRule rule{.may_lose_threads = traits.is_exact && (!has_array_by_thread || traits.shares_by_group_size),
                .keeps_groups_whole = traits.has_barrier || traits.has_shared_memory,
                .keeps_warps_whole = traits.uses_warps,
                .shared_items = has_array_by_thread ? traits.shared_items : std::nullopt};
  for (std::size_t i = 0; i < traits.axes.size(); ++i) {
    const AxisTraits& axis = traits.axes.at(i);
    rule.reads_thread.at(i) = axis.reads_thread;
    rule.reads_group.at(i) = axis.reads_group;
    if (!has_thread_for_each_item(axis)) {
      if (axis.reads_thread && axis.strides_over_group) rule.axes.at(i) = AxisRule::same_groups;
    } else if (!axis.writes_by_group && !uses_group_idly(traits, axis)) {
      rule.axes.at(i) = AxisRule::same_threads;
      rule.may_round_up.at(i) = axis.strides_over_grid || (axis.tests_index && !axis.reads_group_count &&
                                                           test_stops_surplus_threads(traits, launch, i));
    }
  }
  rule.takes_any_size = launch.geometry.dimensions == 1 && launch.geometry.work_group &&
                        rule.axes[0] == AxisRule::same_threads && traits.axes[0].strides_over_grid;
  return rule;
}

std::optional<Tie> tie_in_code(const capture::RecordedLaunch& launch, const KernelTraits& traits,
                               const GridRule& rule) {
  if (launch.is_cooperative || !launch.cluster.empty()) return Tie::special_launch;
  if (traits.acts_elsewhere) return Tie::acts_elsewhere;
  if (rule.repeats_work_in(launch.geometry)) return Tie::repeats_work;
  if (traits.appends) return Tie::any_order;
  if (std::ranges::any_of(std::span(rule.axes).first(launch.geometry.dimensions),
                          [](AxisRule axis) { return axis != AxisRule::fixed; }))
    return std::nullopt;
  const auto has_value_per_group = [](const AxisTraits& axis) {
    return has_thread_for_each_item(axis) && axis.writes_value_per_group;
  };
  if (std::ranges::any_of(traits.axes, has_value_per_group)) return Tie::value_per_group;
  if (std::ranges::any_of(traits.axes, &AxisTraits::ties_items_to_threads)) return Tie::keeps_state;
  return std::ranges::any_of(traits.axes, has_thread_for_each_item) ? Tie::reads_its_group : Tie::compiled_in;
}

std::vector<Geometry> all_launches(const KernelProfile& kernel) {
  std::vector<Geometry> launches;
  launches.reserve(kernel.classes.size() + 1);
  for (const LaunchClass& each : kernel.classes) launches.push_back(each.geometry);
  if (kernel.rest) launches.push_back(kernel.rest->geometry);
  return launches;
}

Sizes common_divisors(const KernelProfile& kernel) {
  Sizes divisors{};
  for (const Geometry& launch : all_launches(kernel)) {
    std::ranges::transform(divisors, launch.threads, divisors.begin(),
                           [](std::int64_t a, std::int64_t b) { return std::gcd(a, b); });
  }
  return divisors;
}

// All whose sides divide the grid or are a power of two times the own, by their threads.
std::vector<Shape> unusual_shapes(const Sizes& own, const Sizes& divisors) {
  std::vector<Shape> shapes{Shape{}};
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    for (Shape shape : std::exchange(shapes, {})) {
      for (std::int64_t side = 1, others = shape.total(); side * others <= 1024; ++side) {
        const bool is_scaled = std::has_single_bit(static_cast<std::uint64_t>(side / std::gcd(side, own.at(axis)))) &&
                               (side % own.at(axis) == 0 || own.at(axis) % side == 0);
        shape.sizes.at(axis) = side;
        if (divisors.at(axis) % side == 0 || is_scaled) shapes.push_back(shape);
      }
    }
  }
  std::ranges::stable_sort(shapes, {}, &Shape::total);
  return shapes;
}

std::vector<Shape> spread_evenly(std::vector<Shape> shapes) {
  if (!shapes.empty() && shapes.back().total() >= 4 * least_useful_threads)
    std::erase_if(shapes, [](const Shape& shape) { return shape.total() < least_useful_threads; });
  std::vector<Shape> kept;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (i * most_shapes >= kept.size() * shapes.size()) kept.push_back(shapes[i]);
  }
  return kept;
}

void list_shapes(Freedom& freedom, const capture::RecordedLaunch& launch, const KernelProfile& kernel,
                 const std::vector<Shape>& requested) {
  const GridRule& rule = freedom.rule;
  const Geometry own = launch.as_run();
  const Sizes own_shape = own.work_group.value_or(Sizes{1, 1, 1});
  const auto allowed = [&](std::vector<Shape> shapes) {
    std::erase_if(shapes, [&](const Shape& shape) {
      // Reductions and scans mostly need a power of two, and a wrong shape costs time.
      const std::int64_t own_threads = capture::product_of(own_shape);
      const auto ratio =
          static_cast<std::uint64_t>(std::lcm(shape.total(), own_threads) / std::gcd(shape.total(), own_threads));
      if (requested.empty() && (rule.keeps_groups_whole || rule.takes_any_size) && !std::has_single_bit(ratio) &&
          !std::has_single_bit(static_cast<std::uint64_t>(shape.total())))
        return true;
      return !fits_every_launch({shape.sizes, rule}, launch.geometry.work_group, kernel);
    });
    return shapes;
  };
  const auto dimensions = static_cast<std::size_t>(own.dimensions);
  const Sizes divisors = common_divisors(kernel);
  std::vector<Shape> shapes = allowed(requested.empty() ? auto_shapes(dimensions) : requested);
  const auto coarse = std::ranges::count_if(shapes, [&](const Shape& shape) { return is_coarse(shape, dimensions); });
  const bool is_free =
      std::ranges::count(std::span(rule.axes).first(dimensions), AxisRule::same_threads) == own.dimensions;
  freedom.has_usual_shapes = requested.empty() && std::cmp_greater_equal(coarse, enough_shapes) && is_free &&
                             !rule.keeps_groups_whole && !rule.keeps_warps_whole && !rule.takes_any_size;
  if (requested.empty() && std::cmp_less(coarse, enough_shapes) && !rule.takes_any_size)
    shapes = allowed(unusual_shapes(own_shape, divisors));
  if (requested.empty()) shapes = spread_evenly(shapes);
  freedom.shapes = {own_shape};
  for (const Shape& shape : shapes) {
    if (std::ranges::count(freedom.shapes, shape.sizes) == 0) freedom.shapes.push_back(shape.sizes);
  }
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    if (rule.axes.at(axis) == AxisRule::same_threads && !rule.may_round_up.at(axis))
      freedom.divisors.at(axis) = divisors.at(axis);
  }
}

Tie tie_for_no_shapes(const GridRule& rule, const std::vector<Shape>& requested, const Sizes& own) {
  if (requested == std::vector{Shape{own}}) return Tie::none_requested;
  if (rule.shared_items) return Tie::array_too_small;
  if (rule.keeps_groups_whole) return Tie::whole_groups;
  return requested.empty() ? Tie::nothing_fits : Tie::none_requested;
}

// A program that leaves the shape to the driver has said that any will do which divides its grid.
Freedom freedom_unread(const capture::RecordedLaunch& launch, const KernelProfile& kernel,
                       const std::vector<Shape>& requested) {
  if (std::ranges::any_of(all_launches(kernel), [](const Geometry& each) { return each.work_group.has_value(); }))
    return {.tie = Tie::unread_code, .shapes = {launch.as_run().work_group.value_or(Sizes{1, 1, 1})}};
  Freedom freedom;
  freedom.rule.axes.fill(AxisRule::same_threads);
  freedom.rule.reads_thread = freedom.rule.reads_group = {true, true, true};
  list_shapes(freedom, launch, kernel, requested);
  return freedom;
}

}  // namespace

Freedom thinned(Freedom freedom, std::size_t most) {
  if (freedom.shapes.size() <= most) return freedom;
  const auto oddness = [](const Sizes& shape) {
    const auto threads = static_cast<std::uint64_t>(capture::product_of(shape));
    const int from_usual = std::abs(static_cast<int>(std::bit_width(threads)) - 8);
    return std::tuple(shape[0] < least_useful_threads, !std::has_single_bit(threads), from_usual);
  };
  std::ranges::stable_sort(freedom.shapes.begin() + 1, freedom.shapes.end(), {}, oddness);
  freedom.shapes.resize(most);
  freedom.has_usual_shapes = false;
  return freedom;
}

bool fits_every_launch(const capture::Proposal& proposal, const std::optional<Sizes>& own,
                       const KernelProfile& kernel) {
  return std::ranges::all_of(all_launches(kernel), [&](const Geometry& launch) {
    if (launch.work_group == own) return proposal.geometry_for(launch).has_value();
    // A launch of another shape comes from another line, or from one that works its shape out.
    for (std::size_t axis = 0; axis < launch.threads.size(); ++axis) {
      if (proposal.rule.axes.at(axis) == AxisRule::same_threads && !proposal.rule.may_round_up.at(axis) &&
          launch.threads.at(axis) % proposal.work_group.at(axis) != 0)
        return false;
    }
    return true;
  });
}

Freedom freedom_of(const capture::RecordedLaunch& launch, const std::optional<KernelTraits>& traits,
                   const KernelProfile& kernel, const std::vector<Shape>& requested, bool wants_whole_groups) {
  const Sizes own_shape = launch.as_run().work_group.value_or(Sizes{1, 1, 1});
  if (!traits) return freedom_unread(launch, kernel, requested);
  Freedom freedom{.rule = rule_for(*traits, launch)};
  if (const auto tie = tie_in_code(launch, *traits, freedom.rule)) return {.tie = tie, .shapes = {own_shape}};
  GridRule& rule = freedom.rule;
  freedom.is_portable = std::ranges::all_of(traits->axes, &AxisTraits::knows_only_the_grid) &&
                        !rule.keeps_groups_whole && !rule.keeps_warps_whole;
  const auto may_round_up = rule.may_round_up;
  if (wants_whole_groups && !rule.takes_any_size) rule.may_round_up = {};
  list_shapes(freedom, launch, kernel, requested);
  const auto is_useful = [](const Sizes& shape) { return capture::product_of(shape) >= least_useful_threads; };
  if (rule.may_round_up != may_round_up && std::ranges::none_of(freedom.shapes, is_useful)) {
    rule.may_round_up = may_round_up;
    freedom.divisors = {};
    list_shapes(freedom, launch, kernel, requested);
  }
  const bool has_only_its_own = std::ranges::all_of(
      kernel.classes, [&](const LaunchClass& each) { return each.geometry.work_group == launch.geometry.work_group; });
  if (freedom.shapes.size() == 1 && !rule.takes_any_size && has_only_its_own)
    freedom.tie = tie_for_no_shapes(rule, requested, own_shape);
  return freedom;
}

}  // namespace warpsweep
