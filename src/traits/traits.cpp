// Reads a kernel's traits off the origins of its addresses.
#include <algorithm>

#include "traits/origins.h"

namespace warpsweep::flow {
namespace {

class TraitsReader {
 public:
  explicit TraitsReader(const Flow& flow) : flow_(flow), trace_(trace(flow)), variations_(variations_in(flow)) {}

  KernelTraits read() const {
    KernelTraits found = flow_.traits;
    for (std::size_t axis = 0; axis < found.axes.size(); ++axis) {
      AxisTraits& along = found.axes.at(axis);
      read_indexes(along, axis);
      read_accesses(along, axis);
      if (found.is_exact) read_variations(along, axis);
    }
    for (const Step& step : flow_.steps) {
      if (!step.is_access()) continue;
      const Origins& address = address_of(step);
      if (!address.is_on_chip()) note_buffers(found, step);
      if (!address.is_shared_address) continue;
      found.has_shared_memory = true;
      found.shares_by_thread |= address.linear_thread.any();
      for (std::size_t axis = 0; axis < 3; ++axis) found.shares_by_group_size |= address.has(Index::group_size, axis);
    }
    return found;
  }

 private:
  const Origins& of(Name name) const { return trace_.origins[name]; }
  const Origins& address_of(const Step& access) const { return of(access.operands.front()); }
  bool is_global_access(const Step& step) const { return step.is_access() && !address_of(step).is_on_chip(); }

  void note_buffers(KernelTraits& found, const Step& access) const {
    const Origins& address = address_of(access);
    found.appends |= access.op == Op::store && address.is_from_atomic;
    for (std::size_t bit = 0; const auto& [place, name] : flow_.arguments) {
      if (!address.arguments[bit++ % most_arguments]) continue;
      if (access.float_bytes > 0) found.float_bytes[place] = access.float_bytes;
      if (access.op == Op::atomic && access.float_bytes > 0) found.summed.insert(place);
      if (access.op != Op::load) found.written.insert(place);
      if (access.op != Op::store || flow_.hides_accesses) found.read.insert(place);
    }
  }

  void read_indexes(AxisTraits& found, std::size_t axis) const {
    const auto scales = [&](Name group, Name size) {
      return of(group).has(Index::group, axis) && of(size).has(Index::group_size, axis) &&
             !of(size).has(Index::thread, axis);
    };
    for (const Step& step : flow_.steps) {
      const auto reads = [&](Index kind) { return std::ranges::count(step.operands, Flow::index(kind, axis)) > 0; };
      found.reads_thread |= reads(Index::thread);
      found.reads_group |= reads(Index::group);
      found.reads_group_count |= reads(Index::group_count);
      if (step.op != Op::multiply) continue;
      found.follows_group_size |=
          scales(step.operands.front(), step.operands.back()) || scales(step.operands.back(), step.operands.front());
    }
  }

  std::vector<bool> steps_behind_a_test(std::size_t axis) const {
    std::vector<bool> behind(flow_.steps.size());
    for (const Stretch& stretch : flow_.guarded) {
      if (std::ranges::none_of(stretch.conditions, [&](Name name) { return of(name).index_test[axis]; })) continue;
      for (std::size_t i = stretch.first_step; i < std::min(stretch.end_step, behind.size()); ++i) behind[i] = true;
    }
    return behind;
  }

  void read_accesses(AxisTraits& found, std::size_t axis) const {
    const std::vector<bool> is_behind_a_test = steps_behind_a_test(axis);
    bool has_accessed = false;
    found.strides_over_group = found.strides_over_grid = !flow_.hides_accesses;
    found.tests_index = true;
    for (std::size_t i = 0; i < flow_.steps.size(); ++i) {
      const Step& step = flow_.steps[i];
      if (!is_global_access(step)) continue;
      const Origins& address = address_of(step);
      const bool has_thread = address.has(Index::thread, axis);
      if (has_thread || step.op != Op::load) found.tests_index &= is_behind_a_test[i];
      if (step.op == Op::store && address.has(Index::group, axis)) {
        found.writes_by_group |= !has_thread || !address.has(Index::group_size, axis);
        found.writes_value_per_group |= !has_thread;
      }
      if (!has_thread) continue;
      has_accessed = true;
      const bool has_met_a_stride = i >= trace_.first_strided_step.at(axis);
      found.strides_over_group &= address.group_stride[axis] && has_met_a_stride;
      found.strides_over_grid &= address.grid_stride[axis] && has_met_a_stride;
    }
    for (bool* trait : {&found.tests_index, &found.strides_over_group, &found.strides_over_grid})
      *trait &= has_accessed;
  }

  // An item's number that varies is made of the thread's index and the group's, and then all items' numbers vary.
  void read_variations(AxisTraits& found, std::size_t axis) const {
    bool has_steady_item = false;
    found.knows_only_the_grid = found.only_deals_out_items = true;
    for (const Step& step : flow_.steps) {
      if (is_linear(step, flow_)) continue;
      has_steady_item |=
          is_global_access(step) && address_of(step).linear_thread[axis] && !variations_[step.operands.front()][axis];
      for (const Name operand : step.operands) {
        if (!variations_[operand][axis]) continue;
        found.knows_only_the_grid = false;
        found.only_deals_out_items &= of(operand).has(Index::thread, axis) && of(operand).has(Index::group, axis);
      }
    }
    found.only_deals_out_items &= found.knows_only_the_grid || !has_steady_item;
  }

  const Flow& flow_;
  Trace trace_;
  std::vector<std::bitset<3>> variations_;
};

}  // namespace

KernelTraits traits_of(const Flow& flow) { return TraitsReader(flow).read(); }

}  // namespace warpsweep::flow
