// Follows where each value of a kernel comes from, and reads the kernel's traits off its addresses.
#include <algorithm>
#include <bitset>

#include "traits/flow.h"

namespace warpsweep::flow {
namespace {

constexpr std::size_t most_arguments = 256;  // Those beyond share a bit, and so seem to be both read and written.

struct Origins {
  std::bitset<12> indexes;    // By their names.
  std::bitset<3> own_thread;  // The thread's index, but not by way of memory.
  std::bitset<3> group_stride;
  std::bitset<3> grid_stride;
  std::bitset<most_arguments> arguments;
  bool is_shared_address = false;
  bool is_private_address = false;
  bool is_from_atomic = false;

  bool has(Index kind, std::size_t axis) const { return indexes[Flow::index(kind, axis)]; }
  bool is_on_chip() const { return is_shared_address || is_private_address; }
  bool operator==(const Origins&) const = default;

  void add(const Origins& other) {
    indexes |= other.indexes;
    own_thread |= other.own_thread;
    group_stride |= other.group_stride;
    grid_stride |= other.grid_stride;
    arguments |= other.arguments;
    is_shared_address |= other.is_shared_address;
    is_private_address |= other.is_private_address;
    is_from_atomic |= other.is_from_atomic;
  }
};

bool is_access(const Step& step) { return step.op >= Op::load; }

class Tracer {
 public:
  explicit Tracer(const Flow& flow) : flow_(flow), origins_(flow.names), loop_of_(flow.steps.size()) {
    for (Name name = 0; name < Flow::shared_memory; ++name) origins_[name].indexes.set(name);
    for (std::size_t axis = 0; axis < 3; ++axis) origins_[Flow::index(Index::thread, axis)].own_thread.set(axis);
    origins_[Flow::shared_memory].is_shared_address = true;
    origins_[Flow::private_memory].is_private_address = true;
    for (std::size_t bit = 0; const auto& [place, name] : flow.arguments)
      origins_[name].arguments.set(bit++ % most_arguments);
    find_innermost_loops();
    while (std::exchange(has_grown_, false)) {
      for (std::size_t i = 0; i < flow.steps.size(); ++i) follow(flow.steps[i], loop_of_[i]);
    }
  }

  KernelTraits traits() const {
    KernelTraits found = flow_.traits;
    const std::array<bool, 3> only_the_grid = knows_only_the_grid(flow_);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      found.axes.at(axis) = along(axis);
      found.axes.at(axis).knows_only_the_grid = only_the_grid.at(axis) && found.is_exact;
    }
    for (const Step& step : flow_.steps) {
      if (!is_access(step)) continue;
      const Origins& address = origins_[step.operands.front()];
      found.has_shared_memory |= address.is_shared_address;
      if (!is_global(address)) continue;
      found.appends |= step.op == Op::store && address.is_from_atomic;
      for (std::size_t bit = 0; const auto& [place, name] : flow_.arguments) {
        if (!address.arguments[bit++ % most_arguments]) continue;
        if (step.float_bytes > 0) found.float_bytes[place] = step.float_bytes;
        if (step.op != Op::load) found.written.insert(place);
        if (step.op != Op::store || flow_.hides_accesses) found.read.insert(place);
      }
    }
    return found;
  }

 private:
  static bool is_global(const Origins& address) { return !address.is_on_chip(); }

  void find_innermost_loops() {
    for (const Loop& loop : flow_.loops) {
      for (std::size_t i = loop.first_step; i < loop.end_step; ++i) {
        const Loop* other = loop_of_[i];
        if (!other || other->end_step - other->first_step > loop.end_step - loop.first_step) loop_of_[i] = &loop;
      }
    }
  }

  void grow(Origins& known, const Origins& more) {
    const Origins before = known;
    known.add(more);
    has_grown_ |= known != before;
  }

  void follow(const Step& step, const Loop* loop) {
    Origins result;
    if (is_access(step)) {
      const Origins address = origins_[step.operands.front()];
      Origins& memory = address.is_private_address ? in_private_memory_ : in_shared_memory_;
      for (std::size_t i = 1; i < step.operands.size() && address.is_on_chip(); ++i) {
        const Origins& value = origins_[step.operands[i]];
        grow(memory, address.is_private_address ? value : Origins{.is_from_atomic = value.is_from_atomic});
      }
      // Data that an index picks depends on that index, but points nowhere.
      result = {address.indexes, {}, address.group_stride, address.grid_stride};
      result.is_from_atomic = step.op == Op::atomic;
      if (address.is_on_chip()) result.add(memory);
    } else {
      for (const Name operand : step.operands) result.add(origins_[operand]);
      if (step.op == Op::compare) result.arguments.reset();
      if (step.op == Op::add && loop) add_strides(step, *loop, result);
    }
    if (step.result != Flow::nothing) grow(origins_[step.result], result);
  }

  // A stride is a size that is added to a thread's index, in a loop that this index ends.
  void add_strides(const Step& sum, const Loop& loop, Origins& result) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto has_thread = [&](Name name) { return origins_[name].own_thread[axis]; };
      const auto step = std::ranges::find_if_not(sum.operands, has_thread);
      if (step == sum.operands.end() || !result.own_thread[axis] || std::ranges::none_of(loop.conditions, has_thread))
        continue;
      const Origins& stride = origins_[*step];
      if (!stride.has(Index::group_size, axis) || stride.has(Index::group, axis)) continue;
      (stride.has(Index::group_count, axis) ? result.grid_stride : result.group_stride).set(axis);
    }
  }

  bool scales_group_by_size(const Step& step, std::size_t axis) const {
    const auto scales = [&](const Origins& group, const Origins& size) {
      return group.has(Index::group, axis) && size.has(Index::group_size, axis) && !size.has(Index::thread, axis);
    };
    if (step.op != Op::multiply) return false;
    const Origins& a = origins_[step.operands.front()];
    const Origins& b = origins_[step.operands.back()];
    return scales(a, b) || scales(b, a);
  }

  AxisTraits along(std::size_t axis) const {
    AxisTraits found{.strides_over_group = true, .strides_over_grid = true};
    bool has_accessed = false;
    for (const Step& step : flow_.steps) {
      const auto reads = [&](Index kind) { return std::ranges::count(step.operands, Flow::index(kind, axis)) > 0; };
      found.reads_thread |= reads(Index::thread);
      found.reads_group |= reads(Index::group);
      found.reads_group_count |= reads(Index::group_count);
      found.follows_group_size |= scales_group_by_size(step, axis);
      if (step.op == Op::compare && !has_accessed) {
        found.tests_index |=
            origins_[step.operands.front()].own_thread[axis] != origins_[step.operands.back()].own_thread[axis];
      }
      if (!is_access(step) || !is_global(origins_[step.operands.front()])) continue;
      const Origins& address = origins_[step.operands.front()];
      const bool has_thread = address.has(Index::thread, axis);
      if (step.op == Op::store && address.has(Index::group, axis)) {
        found.writes_by_group |= !has_thread || !address.has(Index::group_size, axis);
        found.writes_value_per_group |= !has_thread;
      }
      if (!has_thread) continue;
      has_accessed = true;
      found.strides_over_group &= address.group_stride[axis];
      found.strides_over_grid &= address.grid_stride[axis];
    }
    found.strides_over_group &= has_accessed && !flow_.hides_accesses;
    found.strides_over_grid &= has_accessed && !flow_.hides_accesses;
    return found;
  }

  const Flow& flow_;
  std::vector<Origins> origins_;
  std::vector<const Loop*> loop_of_;
  Origins in_private_memory_;
  Origins in_shared_memory_;
  bool has_grown_ = true;
};

}  // namespace

KernelTraits traits_of(const Flow& flow) { return Tracer(flow).traits(); }

}  // namespace warpsweep::flow
