// Reads a kernel's traits off the origins of its addresses.
#include <algorithm>

#include "traits/origins.h"

namespace warpsweep::flow {
namespace {

constexpr std::array float_types{Scalar::bf16, Scalar::f16, Scalar::f32, Scalar::f64};  // In the order of Bits.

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
      if (step.bits <= Bits::f16) found.narrow_floats.insert(float_types.at(static_cast<std::size_t>(step.bits)));
      if (!step.is_access()) continue;
      const Origins& address = address_of(step);
      if (!address.is_on_chip()) note_buffers(found, step);
      if (!address.is_shared_address) continue;
      found.has_shared_memory = true;
      found.shares_by_thread |= address.linear_thread.any();
      for (std::size_t axis = 0; axis < 3; ++axis) found.shares_by_group_size |= address.has(Index::group_size, axis);
    }
    found.shares_by_group_size |=
        std::ranges::any_of(flow_.loops, [&](const Stretch& loop) { return walks_the_group(loop); });
    found.always_writes_an_output = found.is_exact && always_writes_an_output(found);
    read_tested_numbers(found);
    return found;
  }

 private:
  const Origins& of(Name name) const { return trace_.origins[name]; }
  const Origins& address_of(const Step& access) const { return of(access.operands.front()); }
  bool is_global_access(const Step& step) const { return step.is_access() && !address_of(step).is_on_chip(); }

  bool always_writes_an_output(const KernelTraits& found) const {
    std::size_t first_choice = flow_.steps.size();  // From there on, the data may keep a thread out.
    for (const Stretch& branch : flow_.guarded) {
      if (std::ranges::any_of(branch.conditions, [&](Name name) { return of(name).threads_data.any(); }))
        first_choice = std::min(first_choice, branch.first_step);
    }
    return std::ranges::any_of(std::span(flow_.steps).first(first_choice), [&](const Step& step) {
      if (step.op != Op::store || address_of(step).own_thread.none()) return false;
      std::size_t bit = 0;
      return std::ranges::any_of(flow_.arguments, [&](const auto& argument) {
        return address_of(step).arguments[bit++ % most_arguments] && !found.read.contains(argument.first);
      });
    });
  }

  // Follows the tests of an index back to where their operands come from.
  void read_tested_numbers(KernelTraits& found) const {
    std::multimap<Name, const Step*> makers;
    std::vector<const Step*> waiting;
    for (const Step& step : flow_.steps) {
      if (!step.is_access() && step.result != Flow::nothing) makers.emplace(step.result, &step);
      if (step.op == Op::compare && of(step.result).index_test.any()) waiting.push_back(&step);
    }
    while (!waiting.empty()) {
      const Step& step = *waiting.back();
      waiting.pop_back();
      for (const Name operand : step.operands) {
        while (const auto maker = makers.extract(operand)) waiting.push_back(maker.mapped());
        const auto number = flow_.numbers.find(operand);
        if (number == flow_.numbers.end()) continue;
        const bool may_scale = step.op == Op::multiply || step.op == Op::shift_left || step.op == Op::other;
        (may_scale ? found.tested_scales : found.tested_numbers).insert(number->second);
      }
    }
  }

  // One thread goes through the shared places of all, up to the group's size.
  bool walks_the_group(const Stretch& loop) const {
    const auto has = [&](Name name, Index kind) {
      return of(name).has(kind, 0) || of(name).has(kind, 1) || of(name).has(kind, 2);
    };
    const auto is_bound = [&](Name name) { return has(name, Index::group_size) && !has(name, Index::thread); };
    const auto is_shared_load = [&](const Step& step) {
      return step.op == Op::load && address_of(step).is_shared_address && !has(step.operands.front(), Index::thread);
    };
    return std::ranges::any_of(loop.conditions, is_bound) &&
           std::ranges::any_of(std::span(flow_.steps).subspan(loop.first_step, loop.end_step - loop.first_step),
                               is_shared_load);
  }

  // The instruction's own type comes first, then the pointer's, and then the value's.
  Contents contents_of(const Step& access) const {
    auto bits = address_of(access).bits;
    bits.reset(static_cast<std::size_t>(Bits::integer));
    if (access.bits < Bits::nothing) bits.reset().set(static_cast<std::size_t>(access.bits));
    if (bits.none() && access.op != Op::load) {
      for (const Name value : std::span(access.operands).subspan(1)) bits |= of(value).bits;
    }
    Contents contents{.has_others =
                          access.op != Op::load && (bits.none() || bits[static_cast<std::size_t>(Bits::integer)])};
    for (std::size_t i = 0; i < float_types.size(); ++i) {
      if (bits[i]) contents.floats.insert(float_types.at(i));
    }
    return contents;
  }

  // Of the floats that it adds, by an instruction for that or in a loop of compare-and-swap. Otherwise 0.
  int summed_bytes(const Step& access, const Contents& contents) const {
    const bool is_sum =
        access.op == Op::atomic && (access.bits < Bits::integer || of(access.operands.back()).is_from_atomic);
    return is_sum && !contents.floats.empty() && *contents.floats.rbegin() >= Scalar::f32
               ? static_cast<int>(bytes_of(*contents.floats.rbegin()))
               : 0;
  }

  void note_buffers(KernelTraits& found, const Step& access) const {
    const Origins& address = address_of(access);
    found.appends |= access.op == Op::store && address.is_from_atomic;
    const Contents contents = contents_of(access);
    const int summed = summed_bytes(access, contents);
    found.atomic_float_bytes = std::max(found.atomic_float_bytes, summed);
    for (std::size_t bit = 0; const auto& [place, name] : flow_.arguments) {
      if (!address.arguments[bit++ % most_arguments]) continue;
      found.contents[place].add(contents);
      if (summed > 0) found.summed.insert(place);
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
      const bool has_met_a_stride = std::ranges::any_of(trace_.striding_loops.at(axis),
                                                        [&](const Stretch* loop) { return loop->first_step <= i; });
      found.strides_over_group &= address.group_stride[axis] && has_met_a_stride;
      found.strides_over_grid &= address.grid_stride[axis] && has_met_a_stride;
    }
    for (bool* trait : {&found.tests_index, &found.strides_over_group, &found.strides_over_grid})
      *trait &= has_accessed;
    found.ties_items_to_threads =
        (found.strides_over_group || found.strides_over_grid) && ties_items_to_threads(flow_, trace_, axis);
    if (found.ties_items_to_threads) found.strides_over_group = found.strides_over_grid = false;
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
