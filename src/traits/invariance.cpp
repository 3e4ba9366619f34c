#include <algorithm>
#include <utility>

#include "traits/flow.h"

namespace warpsweep::flow {
namespace {

// A value of one thread: first as launched, and then with groups of twice the size along x, y or z.
using Values = std::array<std::uint64_t, 4>;

Values everywhere(std::uint64_t value) { return {value, value, value, value}; }

std::vector<Values> first_values(const Flow& flow) {
  constexpr std::uint64_t scatter = 0x9e3779b97f4a7c15;
  std::vector<Values> values(flow.names);
  for (Name name = 0; name < flow.names; ++name) values[name] = everywhere((name + 1) * scatter | 1U);
  for (const auto& [name, number] : flow.numbers) values[name] = everywhere(number);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t size = 101 + 2 * axis;
    const auto set = [&](Index kind, std::uint64_t launched, std::uint64_t doubled) {
      values[Flow::index(kind, axis)] = everywhere(launched);
      values[Flow::index(kind, axis)].at(axis + 1) = doubled;
    };
    set(Index::thread, 13, 13 + size);
    set(Index::group, 7, 3);
    set(Index::group_size, size, 2 * size);
    set(Index::group_count, 1000, 500);
  }
  return values;
}

std::bitset<3> axes_of(const Values& value) {
  std::bitset<3> axes;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = value.at(axis + 1) != value[0];
  return axes;
}

std::uint64_t apply(Op op, std::uint64_t a, std::uint64_t b) {
  if (op == Op::add) return a + b;
  if (op == Op::subtract) return a - b;
  if (op == Op::multiply) return a * b;
  return op == Op::shift_left ? a << (b % 64) : a;
}

}  // namespace

bool is_linear(const Step& step, const Flow& flow) {
  return step.op < Op::shift_left || (step.op == Op::shift_left && flow.numbers.contains(step.operands.back()));
}

// Compilers reorder sums and products, so those are worked out in numbers, for names that are defined once.
std::vector<std::bitset<3>> variations_in(const Flow& flow) {
  std::vector<int> definitions(flow.names);
  for (const Step& step : flow.steps) ++definitions[step.result];
  const auto is_worked_out = [&](const Step& step) { return is_linear(step, flow) && definitions[step.result] == 1; };
  std::vector<Values> values = first_values(flow);
  const auto result_of = [&](const Step& step) {
    Values result{};
    for (std::size_t i = 0; i < result.size(); ++i)
      result.at(i) = apply(step.op, values[step.operands.front()].at(i), values[step.operands.back()].at(i));
    return result;
  };
  // A value may be defined further down than it is used.
  constexpr int most_passes = 16;
  bool has_changed = true;
  for (int pass = 0; has_changed; ++pass) {
    if (pass == most_passes) return std::vector(flow.names, std::bitset<3>().set());
    has_changed = false;
    for (const Step& step : flow.steps) {
      if (!is_worked_out(step)) continue;
      const Values result = result_of(step);
      has_changed |= result != values[step.result];
      values[step.result] = result;
    }
  }
  std::vector<std::bitset<3>> variations(flow.names);  // First those that the numbers do not show.
  for (has_changed = true; std::exchange(has_changed, false);) {
    for (const Step& step : flow.steps) {
      if (!is_linear(step, flow)) continue;
      std::bitset<3> axes =
          variations[step.result] | variations[step.operands.front()] | variations[step.operands.back()];
      if (!is_worked_out(step)) axes |= axes_of(result_of(step));
      has_changed |= std::exchange(variations[step.result], axes) != axes;
    }
  }
  for (Name name = 0; name < flow.names; ++name) variations[name] |= axes_of(values[name]);
  return variations;
}

}  // namespace warpsweep::flow
