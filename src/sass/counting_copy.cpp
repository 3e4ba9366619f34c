#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>

#include "sass/instrument.h"
#include "sass/probes.h"

namespace warpsweep::sass {
namespace {

using counting::CountingHeader;

constexpr unsigned registers_of_any_shape = 64;

class CountingCopy : Probes {
 public:
  CountingCopy(const Kernel& kernel, const counting::Code& code)
      : Probes(kernel, registers_of_any_shape), code_(code) {}

  MachineEdit make() {
    const std::set<std::size_t> polling = polling_blocks();
    const std::set<const ListedInstruction*> hosts = hosts_of_blocks();
    at_entry([&] { start(); });
    for (const ListedInstruction& each : std::span(kernel().instructions).subspan(1)) {
      if (!polling.contains(block_of(each))) add_probe(each, hosts.contains(&each));
    }
    return finish();
  }

 private:
  static constexpr Predicate runs{0};  // In the lanes that the instruction's guard lets through.
  static constexpr Predicate chosen{1};
  static constexpr Predicate test{2};
  static constexpr Predicate is_sampled{3};
  static constexpr Predicate is_watched{4};
  static constexpr unsigned lot_word = 0;

  std::size_t block_of(const ListedInstruction& each) const { return code_.operations[each.operation].block; }

  std::size_t entry_block() const { return block_of(kernel().instructions.front()); }

  bool is_logged(const ListedInstruction& each) const {
    return each.access && each.is_movable && !code_.sites[each.site].follows && !each.access->site.has_fixed_address;
  }

  // How often such a block turns says only how slow the copy is.
  std::set<std::size_t> polling_blocks() const {
    constexpr std::ptrdiff_t longest_poll = 8;
    std::set<std::size_t> blocks;
    for (const ListedInstruction& each : kernel().instructions) {
      if (!each.has("TRYWAIT") && each.name != "NANOSLEEP") continue;
      const auto block = std::ranges::equal_range(code_.operations, block_of(each), {}, &counting::Operation::block);
      if (std::ssize(block) <= longest_poll) blocks.insert(block_of(each));
    }
    return blocks;
  }

  Location header(std::size_t field) const { return {findings_, static_cast<std::int64_t>(field)}; }

  // A block is counted at its first logged access, or else at the first instruction that can move.
  std::set<const ListedInstruction*> hosts_of_blocks() const {
    std::map<std::size_t, const ListedInstruction*> hosts;
    for (const ListedInstruction& each : kernel().instructions) {
      if (!each.is_movable) continue;
      const ListedInstruction*& host = hosts[block_of(each)];
      if (host == nullptr || (is_logged(each) && !is_logged(*host))) host = &each;
    }
    const auto all = hosts | std::views::values;
    return {all.begin(), all.end()};
  }

  void add_probe(const ListedInstruction& each, bool is_host) {
    const bool counts_block = is_host && block_of(each) != entry_block();
    const bool has_own_count = each.access && code_.sites[each.site].block != block_of(each);
    if (!counts_block && !has_own_count && !is_logged(each)) return;
    before(each, [&] {
      evaluate(runs, each);
      load_findings(findings_);
      if (counts_block) count(block_of(each), always);
      if (has_own_count) count(code_.sites[each.site].block, runs);
      if (is_host && is_logged(each)) draw_lot();
      if (each.access && is_logged(each)) log(each.site, each.access->address);
    });
  }

  void start() {
    load_findings(findings_);
    move(a_, zero);
    for (const Special index : {Special::group_x, Special::group_y, Special::group_z}) {
      read(b_, index);
      combine(a_, Logic::either, a_, b_);
    }
    test_and(test, a_, Test::equal, zero);
    read(a_, Special::unit);
    when(test).store(header(offsetof(CountingHeader, first_groups_unit)), a_, 1);
    count(entry_block(), always);
  }

  void count(std::size_t block, Predicate lanes) {
    read(a_, Special::unit);
    load(b_, header(offsetof(CountingHeader, watched_unit)));
    test_and(chosen, b_, Test::equal, a_);
    test_or(chosen, b_, Test::equal, CountingHeader().watched_unit, chosen);
    combine(a_, Logic::both, a_, counting::counter_slots - 1);
    multiply_add_wide(address_, a_, static_cast<std::uint32_t>(code_.blocks * sizeof(counting::BlockCount)), findings_);
    choose_first_lane(chosen, b_, a_, lanes);

    const auto counter =
        static_cast<std::int64_t>(counting::counts_offset(code_.blocks) + block * sizeof(counting::BlockCount));
    move(tag_, 1);
    move(tag_.next(), zero);
    when(chosen).update(Update::add, {address_, counter}, tag_);
    combine(b_, Logic::not_first, b_, zero);
    count_bits(tag_, b_);
    test_and(chosen, tag_, Test::unequal, zero, chosen);
    when(chosen).update(Update::add, {address_, counter + std::int64_t{offsetof(counting::BlockCount, idle_lanes)}},
                        tag_);
  }

  // The lanes of a warp read the same clock, so they draw the same lot. It also tells the warp's pass from others.
  void draw_lot() {
    constexpr std::uint32_t mixer = 0x85ebca6b;
    read(a_, Special::slot);
    shift_right(a_, a_, zero, 8);  // Below that lies the lane.
    read(b_, Special::unit);
    multiply_add(a_, b_, 64, a_);
    read_clock(b_);
    multiply_add(a_, a_, mixer, b_);
    multiply_add(a_, a_, counting::golden_ratio_bits, zero);
    keep(lot_word, a_);
  }

  void work_out(const Address& wanted) {
    const auto offset = static_cast<std::uint64_t>(wanted.offset);
    move(address_, static_cast<std::uint32_t>(offset));
    move(address_.next(), static_cast<std::uint32_t>(offset >> 32U));
    if (wanted.own) {
      read_kernels(a_, *wanted.own);
      multiply_add_wide(address_, a_, wanted.scale, address_);
      if (wanted.is_own_wide) read_kernels(a_, *wanted.own + 1);
      if (wanted.is_own_wide) add(address_.next(), address_.next(), a_);
    }
    if (wanted.uniform) {
      move_uniform(a_, *wanted.uniform);
      multiply_add_wide(address_, a_, 1, address_);
      if (wanted.is_wide) move_uniform(a_, *wanted.uniform + 1);
      if (wanted.is_wide) add(address_.next(), address_.next(), a_);
    }
    if (!wanted.is_wide) move(address_.next(), zero);
  }

  void choose_by_line() {
    read(a_, Special::unit);
    load(b_, header(offsetof(CountingHeader, watched_unit)));
    test_and(is_watched, a_, Test::equal, b_);
    when(is_watched).combine(tag_, Logic::either, tag_, counting::watched_bit);
    load(b_, header(offsetof(CountingHeader, line_limit)));
    when(is_watched).load(b_, header(offsetof(CountingHeader, watched_line_limit)));
    shift_right(a_, address_, address_.next(), 7);
    multiply_add(a_, a_, counting::golden_ratio_bits, zero);
    test_or(chosen, a_, Test::less, b_, is_sampled);
  }

  // If `test` holds, a generic address is not global, and only sampling chooses it.
  void note_other_space(std::uint32_t bit) {
    when(test).combine(tag_, Logic::either, tag_, bit);
    when(test).test_and(chosen, zero, Test::equal, zero, is_sampled);
  }

  // A lane whose neighbour has the same sector leaves the logging to it, unless the whole request is wanted. `b_` holds
  // the chosen lanes.
  void spare_neighbours() {
    read(a_, Special::lane);
    combine(tag_, Logic::either, tag_, a_);
    add(b_, b_, b_);
    shift_right(b_, b_, zero, a_);
    combine(b_, Logic::both, b_, 1);
    test_or(test, b_, Test::equal, zero, is_sampled);
    shift_right(a_, address_, zero, 5);
    from_lane_below(b_, a_);
    test_or(test, a_, Test::unequal, b_, test);
    when(!test).test_and(chosen, zero, Test::unequal, zero);
  }

  void log(std::size_t number, const Address& wanted) {
    const counting::Site& site = code_.sites[number];
    work_out(wanted);
    recall(tag_.next(), lot_word);
    load(a_, header(sizeof(CountingHeader) + 4 * site.block));
    test_and(is_sampled, tag_.next(), Test::less, a_);
    move(tag_, static_cast<std::uint32_t>(number << counting::site_shift));
    when(is_sampled).combine(tag_, Logic::either, tag_, counting::sampled_bit);
    site.may_be_global() ? choose_by_line() : test_and(chosen, zero, Test::equal, zero, is_sampled);
    if (site.space == counting::Space::generic) {
      is_shared(test, address_);
      note_other_space(counting::shared_bit);
      is_local(test, address_);
      note_other_space(counting::local_bit);
    }
    when(!runs).test_and(chosen, zero, Test::unequal, zero);
    vote(b_, test, chosen);
    const std::uint64_t skip = when(!test).jump(0);  // All lanes or none take it, so the warp stays whole.
    spare_neighbours();
    move(b_, 1);
    when(chosen).fetch_add(a_, header(offsetof(CountingHeader, logged)), b_);
    load(b_, header(offsetof(CountingHeader, capacity)));
    test_and(chosen, a_, Test::less, b_, chosen);
    multiply_add_wide(findings_, a_, sizeof(counting::Record), findings_);
    when(chosen).store(header(counting::log_offset(code_.blocks)), address_, 4);
    aim(skip, here());
  }

  const counting::Code& code_;
  // The first four make up a record.
  const Register address_ = scratch(0);
  const Register tag_ = scratch(2);
  const Register findings_ = scratch(4);
  const Register a_ = scratch(6);
  const Register b_ = scratch(7);
};

}  // namespace

MachineEdit counting_copy(const Kernel& kernel, const counting::Code& code) {
  return CountingCopy(kernel, code).make();
}

}  // namespace warpsweep::sass
