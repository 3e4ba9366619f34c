#include "traits/origins.h"

#include <algorithm>
#include <utility>

namespace warpsweep::flow {
namespace {

class Tracer {
 public:
  explicit Tracer(const Flow& flow) : flow_(flow), loop_of_(flow.steps.size()) {
    origins_.resize(flow.names);
    for (Name name = 0; name < Flow::shared_memory; ++name) origins_[name].indexes.set(name);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Origins& thread = origins_[Flow::index(Index::thread, axis)];
      thread.linear_thread = thread.own_thread.set(axis);
    }
    origins_[Flow::shared_memory].is_shared_address = true;
    origins_[Flow::private_memory].is_private_address = true;
    for (std::size_t bit = 0; const auto& [place, name] : flow.arguments)
      origins_[name].arguments.set(bit++ % most_arguments);
    find_innermost_loops();
  }

  // Whether a loop strides depends on all that goes into its conditions, so strides come second.
  Trace run() {
    for (const bool adds_strides : {false, true}) {
      for (has_grown_ = true; std::exchange(has_grown_, false);) {
        for (std::size_t i = 0; i < flow_.steps.size(); ++i)
          follow(flow_.steps[i], adds_strides ? loop_of_[i] : nullptr);
      }
    }
    return std::move(found_);
  }

 private:
  void find_innermost_loops() {
    for (const Stretch& loop : flow_.loops) {
      for (std::size_t i = loop.first_step; i < loop.end_step; ++i) {
        const Stretch* other = loop_of_[i];
        if (!other || other->end_step - other->first_step > loop.end_step - loop.first_step) loop_of_[i] = &loop;
      }
    }
  }

  void grow(Origins& known, const Origins& more) {
    const Origins before = known;
    known.add(more);
    has_grown_ |= known != before;
  }

  Origins accessed_by(const Step& access) {
    const Origins address = origins_[access.operands.front()];
    Origins& memory = address.is_private_address ? in_private_memory_ : in_shared_memory_;
    for (std::size_t i = 1; i < access.operands.size() && address.is_on_chip(); ++i) {
      const Origins& value = origins_[access.operands[i]];
      grow(memory,
           address.is_private_address ? value : Origins{.bits = value.bits, .is_from_atomic = value.is_from_atomic});
    }
    // Data that an index picks depends on that index, but points nowhere.
    Origins data{.indexes = address.indexes,
                 .group_stride = address.group_stride,
                 .grid_stride = address.grid_stride,
                 .is_from_atomic = access.op == Op::atomic};
    for (std::size_t axis = 0; axis < 3; ++axis) data.threads_data[axis] = address.has(Index::thread, axis);
    if (address.is_on_chip()) data.add(memory);
    return data;
  }

  void follow(const Step& step, const Stretch* loop) {
    Origins result;
    if (step.is_access()) {
      result = accessed_by(step);
    } else {
      for (const Name operand : step.operands) result.add(origins_[operand]);
      if (!is_linear(step, flow_)) result.linear_thread.reset();
      if (step.op == Op::add && loop) add_strides(step, *loop, result);
    }
    if (step.op == Op::compare) {
      result.arguments.reset();
      result.index_test |= origins_[step.operands.front()].own_thread ^ origins_[step.operands.back()].own_thread;
    }
    if (step.bits != Bits::as_operands || step.op == Op::compare) result.bits.reset();
    if (step.bits < Bits::nothing) result.bits.set(static_cast<std::size_t>(step.bits));
    if (step.result != Flow::nothing) grow(origins_[step.result], result);
  }

  // A stride is a size that is added to a thread's index, in a loop that this index ends. If an item can end the loop
  // too, the items after it are not picked up.
  void add_strides(const Step& sum, const Stretch& loop, Origins& result) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto has_thread = [&](Name name) { return origins_[name].own_thread[axis]; };
      const auto has_item = [&](Name name) { return origins_[name].threads_data[axis]; };
      const auto step = std::ranges::find_if_not(sum.operands, has_thread);
      if (step == sum.operands.end() || !result.own_thread[axis] || std::ranges::none_of(loop.conditions, has_thread) ||
          std::ranges::any_of(loop.conditions, has_item))
        continue;
      const Origins& stride = origins_[*step];
      if (!stride.has(Index::group_size, axis) || stride.has(Index::group, axis)) continue;
      (stride.has(Index::group_count, axis) ? result.grid_stride : result.group_stride).set(axis);
      found_.striding_loops.at(axis).insert(&loop);
      found_.strides.at(axis).insert(&sum - flow_.steps.data());
    }
  }

  const Flow& flow_;
  Trace found_;
  std::vector<Origins>& origins_ = found_.origins;
  std::vector<const Stretch*> loop_of_;
  Origins in_private_memory_;
  Origins in_shared_memory_;
  bool has_grown_ = true;
};

}  // namespace

Trace trace(const Flow& flow) { return Tracer(flow).run(); }

}  // namespace warpsweep::flow
