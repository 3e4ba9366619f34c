#include <algorithm>
#include <cstddef>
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
      : Probes(kernel, registers_of_any_shape), kernel_(kernel), code_(code) {}

  // A block is counted at its first logged access, or else at the first instruction that can move.
  MachineEdit make() {
    const std::set<std::size_t> polling = polling_blocks();
    std::map<std::size_t, const ListedInstruction*> hosts;
    for (const ListedInstruction& each : kernel_.instructions) {
      if (!each.is_movable || polling.contains(block_of(each))) continue;
      const ListedInstruction*& host = hosts[block_of(each)];
      if (host == nullptr || (is_logged(each) && !is_logged(*host))) host = &each;
    }
    const std::size_t entry_block = block_of(kernel_.instructions.front());
    at_entry([&] { start(entry_block); });
    for (const ListedInstruction& each : std::span(kernel_.instructions).subspan(1)) {
      if (polling.contains(block_of(each))) continue;
      const bool is_host = hosts[block_of(each)] == &each;
      const bool counts_block = is_host && block_of(each) != entry_block;
      const bool has_own_count = each.access && code_.sites[each.site].block != block_of(each);
      if (!counts_block && !has_own_count && !is_logged(each)) continue;
      before(each, [&] {
        evaluate(runs, each);
        load_findings(findings);
        if (counts_block) count(block_of(each), always);
        if (has_own_count) count(code_.sites[each.site].block, runs);
        if (is_host && is_logged(each)) draw_lot();
        if (is_logged(each)) log(each.site, each.access->address);
      });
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

  bool is_logged(const ListedInstruction& each) const {
    return each.access && each.is_movable && !code_.sites[each.site].follows && !each.access->site.has_fixed_address;
  }

  // How often such a block turns says only how slow the copy is.
  std::set<std::size_t> polling_blocks() const {
    constexpr std::ptrdiff_t longest_poll = 8;
    std::set<std::size_t> blocks;
    for (const ListedInstruction& each : kernel_.instructions) {
      if (!each.has("TRYWAIT") && each.name != "NANOSLEEP") continue;
      const auto block = std::ranges::equal_range(code_.operations, block_of(each), {}, &counting::Operation::block);
      if (std::ssize(block) <= longest_poll) blocks.insert(block_of(each));
    }
    return blocks;
  }

  Location header(std::size_t field) const { return {findings, static_cast<std::int64_t>(field)}; }

  void start(std::size_t entry_block) {
    load_findings(findings);
    move(a, zero);
    for (const Special index : {Special::group_x, Special::group_y, Special::group_z}) {
      read(b, index);
      combine(a, Logic::either, a, b);
    }
    test_and(test, a, Test::equal, zero);
    read(a, Special::unit);
    when(test).store(header(offsetof(CountingHeader, first_groups_unit)), a, 1);
    count(entry_block, always);
  }

  void count(std::size_t block, Predicate lanes) {
    read(a, Special::unit);
    load(b, header(offsetof(CountingHeader, watched_unit)));
    test_and(chosen, b, Test::equal, a);
    test_or(chosen, b, Test::equal, CountingHeader().watched_unit, chosen);
    combine(a, Logic::both, a, counting::counter_slots - 1);
    multiply_add_wide(address, a, static_cast<std::uint32_t>(code_.blocks * sizeof(counting::BlockCount)), findings);
    choose_first_lane(chosen, b, a, lanes);

    const auto counter =
        static_cast<std::int64_t>(counting::counts_offset(code_.blocks) + block * sizeof(counting::BlockCount));
    move(tag, 1);
    move(tag.next(), zero);
    when(chosen).update(Update::add, {address, counter}, tag);
    combine(b, Logic::not_first, b, zero);
    count_bits(tag, b);
    test_and(chosen, tag, Test::unequal, zero, chosen);
    when(chosen).update(Update::add, {address, counter + std::int64_t{offsetof(counting::BlockCount, idle_lanes)}},
                        tag);
  }

  // The lanes of a warp read the same clock, so they draw the same lot. It also tells the warp's pass from others.
  void draw_lot() {
    constexpr std::uint32_t mixer = 0x85ebca6b;
    read(a, Special::slot);
    shift_right(a, a, zero, 8);  // Below that lies the lane.
    read(b, Special::unit);
    multiply_add(a, b, 64, a);
    read_clock(b);
    multiply_add(a, a, mixer, b);
    multiply_add(a, a, counting::golden_ratio_bits, zero);
    keep(lot_word, a);
  }

  void work_out(const Address& wanted) {
    const auto offset = static_cast<std::uint64_t>(wanted.offset);
    move(address, static_cast<std::uint32_t>(offset));
    move(address.next(), static_cast<std::uint32_t>(offset >> 32U));
    if (wanted.own) {
      read_kernels(a, *wanted.own);
      multiply_add_wide(address, a, wanted.scale, address);
      if (wanted.is_own_wide) read_kernels(a, *wanted.own + 1);
      if (wanted.is_own_wide) add(address.next(), address.next(), a);
    }
    if (wanted.uniform) {
      move_uniform(a, *wanted.uniform);
      multiply_add_wide(address, a, 1, address);
      if (wanted.is_wide) move_uniform(a, *wanted.uniform + 1);
      if (wanted.is_wide) add(address.next(), address.next(), a);
    }
    if (!wanted.is_wide) move(address.next(), zero);
  }

  void choose_by_line() {
    read(a, Special::unit);
    load(b, header(offsetof(CountingHeader, watched_unit)));
    test_and(is_watched, a, Test::equal, b);
    when(is_watched).combine(tag, Logic::either, tag, counting::watched_bit);
    load(b, header(offsetof(CountingHeader, line_limit)));
    when(is_watched).load(b, header(offsetof(CountingHeader, watched_line_limit)));
    shift_right(a, address, address.next(), 7);
    multiply_add(a, a, counting::golden_ratio_bits, zero);
    test_or(chosen, a, Test::less, b, is_sampled);
  }

  // If `test` holds, a generic address is not global, and only sampling chooses it.
  void note_other_space(std::uint32_t bit) {
    when(test).combine(tag, Logic::either, tag, bit);
    when(test).test_and(chosen, zero, Test::equal, zero, is_sampled);
  }

  // A lane whose neighbour has the same sector leaves the logging to it, unless the whole request is wanted. `b` holds
  // the chosen lanes.
  void spare_neighbours() {
    read(a, Special::lane);
    combine(tag, Logic::either, tag, a);
    add(b, b, b);
    shift_right(b, b, zero, a);
    combine(b, Logic::both, b, 1);
    test_or(test, b, Test::equal, zero, is_sampled);
    shift_right(a, address, zero, 5);
    from_lane_below(b, a);
    test_or(test, a, Test::unequal, b, test);
    when(!test).test_and(chosen, zero, Test::unequal, zero);
  }

  void log(std::size_t number, const Address& wanted) {
    const counting::Site& site = code_.sites[number];
    work_out(wanted);
    recall(tag.next(), lot_word);
    load(a, header(sizeof(CountingHeader) + 4 * site.block));
    test_and(is_sampled, tag.next(), Test::less, a);
    move(tag, static_cast<std::uint32_t>(number << counting::site_shift));
    when(is_sampled).combine(tag, Logic::either, tag, counting::sampled_bit);
    site.may_be_global() ? choose_by_line() : test_and(chosen, zero, Test::equal, zero, is_sampled);
    if (site.space == counting::Space::generic) {
      is_shared(test, address);
      note_other_space(counting::shared_bit);
      is_local(test, address);
      note_other_space(counting::local_bit);
    }
    when(!runs).test_and(chosen, zero, Test::unequal, zero);
    vote(b, test, chosen);
    const std::uint64_t skip = when(!test).jump(0);  // All lanes or none take it, so the warp stays whole.
    spare_neighbours();
    move(b, 1);
    when(chosen).fetch_add(a, header(offsetof(CountingHeader, logged)), b);
    load(b, header(offsetof(CountingHeader, capacity)));
    test_and(chosen, a, Test::less, b, chosen);
    multiply_add_wide(findings, a, sizeof(counting::Record), findings);
    when(chosen).store(header(counting::log_offset(code_.blocks)), address, 4);
    aim(skip, here());
  }

  const Kernel& kernel_;
  const counting::Code& code_;
  // The first four make up a record.
  const Register address = scratch(0);
  const Register tag = scratch(2);
  const Register findings = scratch(4);
  const Register a = scratch(6);
  const Register b = scratch(7);
};

}  // namespace

MachineEdit counting_copy(const Kernel& kernel, const counting::Code& code) {
  return CountingCopy(kernel, code).make();
}

}  // namespace warpsweep::sass
