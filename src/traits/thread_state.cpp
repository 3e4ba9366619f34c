// Finds what a thread brings to an item of a striding loop. Another number of threads deals the items out differently.
#include <algorithm>
#include <utility>

#include "traits/origins.h"

namespace warpsweep::flow {
namespace {

bool holds(const Stretch& stretch, std::size_t step) { return stretch.first_step <= step && step < stretch.end_step; }

// A compiler may put some of a loop's blocks before its head, which makes two loops that overlap.
Stretch with_stray_blocks(Stretch loop, const Flow& flow) {
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Stretch& other : flow.loops) {
      const bool starts_before = other.first_step < loop.first_step && other.end_step > loop.first_step;
      const bool ends_after = other.end_step > loop.end_step && other.first_step < loop.end_step;
      if (starts_before == ends_after || (ends_after && other.first_step == loop.first_step)) continue;
      loop.first_step = std::min(loop.first_step, other.first_step);
      loop.end_step = std::max(loop.end_step, other.end_step);
      loop.conditions.insert(loop.conditions.end(), other.conditions.begin(), other.conditions.end());
      has_grown = true;
    }
  }
  return loop;
}

// Where the kernel assigns its names. There is a stride along the axis.
struct Assignments {
  Assignments(const Flow& flow, const Trace& trace, std::size_t axis)
      : first(flow.names, SIZE_MAX), first_since_a_stride(first), holds_until(flow.steps.size(), SIZE_MAX) {
    for (const Step& step : flow.steps) {
      const bool is_private = step.op > Op::load && trace.origins[step.operands.front()].is_private_address;
      const std::size_t i = names.size();
      const Name name = names.emplace_back(is_private ? Flow::private_memory : step.result);
      first[name] = std::min(first[name], i);
      if (i >= *trace.strides.at(axis).begin()) first_since_a_stride[name] = std::min(first_since_a_stride[name], i);
    }
    for (const std::vector<Stretch>* stretches : {&flow.guarded, &flow.loops}) {
      for (const Stretch& stretch : *stretches) {
        for (std::size_t i = stretch.first_step; i < std::min(stretch.end_step, names.size()); ++i)
          holds_until[i] = std::min(holds_until[i], stretch.end_step);
      }
    }
  }

  std::vector<Name> names;         // By step. All private arrays count as one variable.
  std::vector<std::size_t> first;  // This and the next are steps, by name.
  std::vector<std::size_t> first_since_a_stride;
  std::vector<std::size_t> holds_until;  // By step: the end of the innermost branch or loop around it.
};

// A thread's state is its own index, and all that it carries from one turn of the loop to the next but its item.
class ThreadState {
 public:
  ThreadState(const Flow& flow, const Trace& trace, std::size_t axis, Stretch loop, const Assignments& assignments)
      : flow_(flow), trace_(trace), axis_(axis), loop_(std::move(loop)), assignments_(assignments) {
    find_carried();
  }

  // Sums of the items may be carried, as long as the loop's own writes do not depend on them.
  bool reaches_a_write() const {
    const Reach reach = reach_of(carried_);
    for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
      const Step& step = flow_.steps[i];
      const bool writes = step.op > Op::load && !of(step.operands.front()).is_on_chip();
      if (writes && (reach.steps.contains(i) || reach.steers_a_branch)) return true;
    }
    return false;
  }

  // As where random numbers are seeded with it.
  bool has_sums_that_its_index_sways() const {
    std::set<Name> seeded = carried_;
    std::erase_if(seeded, [&](Name name) { return !of(name).own_thread[axis_] || of(name).threads_data[axis_]; });
    const Reach reach = reach_of(seeded);
    return reach.steers_a_branch || std::ranges::any_of(reach.steps, [&](std::size_t i) {
             return carried_.contains(assignments_.names[i]) && !seeded.contains(assignments_.names[i]);
           });
  }

 private:
  struct Reach {
    std::set<std::size_t> steps;
    bool steers_a_branch = false;
  };

  const Origins& of(Name name) const { return trace_.origins[name]; }
  bool is_stride(std::size_t i) const { return trace_.strides.at(axis_).contains(i); }

  // Compilers give an index and its strides one name, so what is made of the first seems made of both.
  bool is_threads_index(Name name) const {
    const bool may_be_an_item = (of(name).group_stride[axis_] || of(name).grid_stride[axis_]) &&
                                assignments_.first_since_a_stride[name] < loop_.first_step;
    return of(name).own_thread[axis_] && !of(name).threads_data[axis_] && !may_be_an_item;
  }

  void find_carried() {
    std::set<Name> items;
    const auto is_item = [&](Name name) { return items.contains(name); };
    const auto is_item_or_constant = [&](Name name) { return is_item(name) || of(name).indexes.none(); };
    for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
      const Step& step = flow_.steps[i];
      assigned_.insert(assignments_.names[i]);
      if (is_stride(i) || (step.op <= Op::add && std::ranges::any_of(step.operands, is_item) &&
                           std::ranges::all_of(step.operands, is_item_or_constant)))
        items.insert(step.result);
    }
    for (const Name name : assigned_) {
      if (name != Flow::nothing && assignments_.first[name] < loop_.first_step && !is_item(name)) carried_.insert(name);
    }
  }

  // The steps that read the thread's index, or an earlier turn's value of one of those names.
  std::set<std::size_t> readers_of(const std::set<Name>& carried) const {
    std::set<std::size_t> readers;
    std::map<Name, std::size_t> fresh_until;  // This turn has assigned it.
    for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
      const Step& step = flow_.steps[i];
      const auto is_state = [&](Name name) {
        return fresh_until[name] <= i && (assigned_.contains(name) ? carried.contains(name) : is_threads_index(name));
      };
      const bool loads_state =
          step.op == Op::load && of(step.operands.front()).is_private_address && carried.contains(Flow::private_memory);
      if (!is_stride(i) && (loads_state || std::ranges::any_of(step.operands, is_state))) readers.insert(i);
      fresh_until[step.result] = std::max(fresh_until[step.result], assignments_.holds_until[i]);
    }
    return readers;
  }

  Reach reach_of(const std::set<Name>& carried) const {
    Reach reach{readers_of(carried)};
    std::set<Name> names;
    const auto has_state = [&](Name name) { return name != Flow::nothing && names.contains(name); };
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
        if (!is_stride(i) && std::ranges::any_of(flow_.steps[i].operands, has_state)) reach.steps.insert(i);
        if (reach.steps.contains(i)) has_grown |= names.insert(assignments_.names[i]).second;
      }
    }
    // Compilers count a loop's turns, from the thread's index.
    for (const Name exit : loop_.conditions) {
      if (of(exit).own_thread[axis_]) names.erase(exit);
    }
    const auto is_steered = [&](const Stretch& branch) {
      return holds(loop_, branch.first_step) && std::ranges::any_of(branch.conditions, has_state);
    };
    reach.steers_a_branch = is_steered(loop_) || std::ranges::any_of(flow_.guarded, is_steered);
    return reach;
  }

  const Flow& flow_;
  const Trace& trace_;
  std::size_t axis_;
  Stretch loop_;
  const Assignments& assignments_;
  std::set<Name> assigned_;  // In the loop.
  std::set<Name> carried_;
};

// Outside the loops, an atomic update by a fixed amount counts threads, not items.
bool counts_threads(const Flow& flow, const Trace& trace, std::size_t axis) {
  const bool strides_over_grid = std::ranges::any_of(
      trace.strides.at(axis), [&](std::size_t i) { return trace.origins[flow.steps[i].result].grid_stride[axis]; });
  for (std::size_t i = 0; strides_over_grid && i < flow.steps.size(); ++i) {
    const Step& step = flow.steps[i];
    if (step.op != Op::atomic || trace.origins[step.operands.front()].grid_stride[axis] ||
        std::ranges::any_of(trace.striding_loops.at(axis), [&](const Stretch* loop) { return holds(*loop, i); }))
      continue;
    if (step.operands.back() == Flow::nothing || flow.numbers.contains(step.operands.back())) return true;
  }
  return false;
}

}  // namespace

bool ties_items_to_threads(const Flow& flow, const Trace& trace, std::size_t axis) {
  if (trace.strides.at(axis).empty()) return false;
  const Assignments assignments(flow, trace, axis);
  const auto keeps_state = [&](const Stretch* loop) {
    const ThreadState state(flow, trace, axis, with_stray_blocks(*loop, flow), assignments);
    return state.reaches_a_write() || state.has_sums_that_its_index_sways();
  };
  return counts_threads(flow, trace, axis) || std::ranges::any_of(trace.striding_loops.at(axis), keeps_state);
}

}  // namespace warpsweep::flow
