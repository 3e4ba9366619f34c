// Finds what a thread brings to an item of a striding loop. Another number of threads deals the items out differently.
#include <algorithm>
#include <functional>
#include <utility>

#include "traits/origins.h"

namespace warpsweep::flow {
namespace {

// For each step, the end of the innermost branch or loop around it. Up to there, what it assigns surely holds.
std::vector<std::size_t> ends_of_branches(const Flow& flow) {
  std::vector<std::size_t> ends(flow.steps.size(), SIZE_MAX);
  for (const std::vector<Stretch>* stretches : {&flow.guarded, &flow.loops}) {
    for (const Stretch& stretch : *stretches) {
      for (std::size_t i = stretch.first_step; i < std::min(stretch.end_step, ends.size()); ++i)
        ends[i] = std::min(ends[i], stretch.end_step);
    }
  }
  return ends;
}

// A thread's state is its own index, and all that it carries from one turn of the loop to the next but its item.
class ThreadState {
 public:
  ThreadState(const Flow& flow, const Trace& trace, std::size_t axis, const Stretch& loop,
              const std::vector<std::size_t>& branch_ends)
      : flow_(flow), trace_(trace), axis_(axis), loop_(loop) {
    find_carried();
    find_readers(branch_ends);
    spread();
  }

  bool reaches_a_write() const {
    const auto is_write = [&](std::size_t i) { return is_store(i, &Origins::is_on_chip, false); };
    for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
      if (is_write(i) && (steps_.contains(i) || steers_a_branch_)) return true;
    }
    return false;
  }

 private:
  bool is_store(std::size_t i, auto where, bool lies_there) const {
    const Step& step = flow_.steps[i];
    return step.op > Op::load && std::invoke(where, trace_.origins[step.operands.front()]) == lies_there;
  }

  bool is_stride(std::size_t i) const { return trace_.strides.at(axis_).contains(i); }

  bool is_threads_index(Name name) const {
    const Origins& origins = trace_.origins[name];
    // Compilers give an index and its strides one name, so what is made of the first seems made of both.
    const bool may_be_an_item =
        (origins.group_stride[axis_] || origins.grid_stride[axis_]) && assigned_since_a_stride_.contains(name);
    return origins.own_thread[axis_] && !origins.threads_data[axis_] && !may_be_an_item;
  }

  // A private array counts as one variable.
  Name assigned_by(std::size_t i) const {
    return is_store(i, &Origins::is_private_address, true) ? Flow::private_memory : flow_.steps[i].result;
  }

  void find_carried() {
    std::set<Name> items;
    for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
      const Step& step = flow_.steps[i];
      assigned_.insert(assigned_by(i));
      const auto is_item = [&](Name name) { return items.contains(name); };
      const auto is_item_or_constant = [&](Name name) { return is_item(name) || trace_.origins[name].indexes.none(); };
      if (is_stride(i) || (step.op <= Op::add && std::ranges::any_of(step.operands, is_item) &&
                           std::ranges::all_of(step.operands, is_item_or_constant)))
        items.insert(step.result);
    }
    for (std::size_t i = 0; i < loop_.first_step; ++i) {
      const Name name = assigned_by(i);
      if (i >= *trace_.strides.at(axis_).begin()) assigned_since_a_stride_.insert(name);
      if (name != Flow::nothing && assigned_.contains(name) && !items.contains(name)) carried_.insert(name);
    }
  }

  void find_readers(const std::vector<std::size_t>& branch_ends) {
    std::map<Name, std::size_t> fresh_until;  // This turn has assigned it.
    for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
      const Step& step = flow_.steps[i];
      const auto is_state = [&](Name name) {
        return fresh_until[name] <= i && (assigned_.contains(name) ? carried_.contains(name) : is_threads_index(name));
      };
      const bool loads_state = step.op == Op::load && trace_.origins[step.operands.front()].is_private_address &&
                               carried_.contains(Flow::private_memory);
      if (!is_stride(i) && (loads_state || std::ranges::any_of(step.operands, is_state))) steps_.insert(i);
      fresh_until[step.result] = std::max(fresh_until[step.result], branch_ends[i]);
    }
  }

  void spread() {
    std::set<Name> names;
    const auto has_state = [&](Name name) { return name != Flow::nothing && names.contains(name); };
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (std::size_t i = loop_.first_step; i < loop_.end_step; ++i) {
        const Step& step = flow_.steps[i];
        if (!is_stride(i) && std::ranges::any_of(step.operands, has_state)) steps_.insert(i);
        if (steps_.contains(i)) has_grown |= names.insert(assigned_by(i)).second;
      }
    }
    // Compilers count a loop's turns, from the thread's index.
    for (const Name exit : loop_.conditions) {
      if (trace_.origins[exit].own_thread[axis_]) names.erase(exit);
    }
    steers_a_branch_ = std::ranges::any_of(loop_.conditions, has_state) ||
                       std::ranges::any_of(flow_.guarded, [&](const Stretch& branch) {
                         return branch.first_step >= loop_.first_step && branch.first_step < loop_.end_step &&
                                std::ranges::any_of(branch.conditions, has_state);
                       });
  }

  const Flow& flow_;
  const Trace& trace_;
  std::size_t axis_;
  const Stretch& loop_;
  std::set<Name> assigned_;
  std::set<Name> assigned_since_a_stride_;  // Before the loop.
  std::set<Name> carried_;
  std::set<std::size_t> steps_;  // That work on the state.
  bool steers_a_branch_ = false;
};

// Outside the loops, an atomic update by a fixed amount counts threads, not items.
bool counts_threads(const Flow& flow, const Trace& trace, std::size_t axis) {
  const std::set<const Stretch*>& loops = trace.striding_loops.at(axis);
  const bool strides_over_grid = std::ranges::any_of(
      trace.strides.at(axis), [&](std::size_t i) { return trace.origins[flow.steps[i].result].grid_stride[axis]; });
  for (std::size_t i = 0; strides_over_grid && i < flow.steps.size(); ++i) {
    const Step& step = flow.steps[i];
    const auto holds_it = [&](const Stretch* loop) { return loop->first_step <= i && i < loop->end_step; };
    if (step.op != Op::atomic || trace.origins[step.operands.front()].grid_stride[axis] ||
        std::ranges::any_of(loops, holds_it))
      continue;
    if (step.operands.back() == Flow::nothing || flow.numbers.contains(step.operands.back())) return true;
  }
  return false;
}

}  // namespace

bool ties_items_to_threads(const Flow& flow, const Trace& trace, std::size_t axis) {
  if (trace.striding_loops.at(axis).empty()) return false;
  const std::vector<std::size_t> branch_ends = ends_of_branches(flow);
  return counts_threads(flow, trace, axis) ||
         std::ranges::any_of(trace.striding_loops.at(axis), [&](const Stretch* loop) {
           return ThreadState(flow, trace, axis, *loop, branch_ends).reaches_a_write();
         });
}

}  // namespace warpsweep::flow
