#include "constants/same_work.h"

#include <algorithm>

namespace warpsweep::constants {

namespace {

using Cause = Objection::Cause;

std::optional<Cause> dropped_work(std::span<const Move> moves, const std::string& kernel, const KernelUse& old,
                                  const KernelUse& now, bool strides) {
  const auto any_lowered = [&](const auto& test) {
    return std::ranges::any_of(moves, [&](const Move& move) { return move.lowers && test(*move.lever); });
  };
  // Larger groups may need fewer passes.
  const bool has_larger_groups = std::ranges::none_of(moves, &Move::lowers) && now.launches > 0 &&
                                 now.costliest.work_group != old.costliest.work_group;
  if (now.launches < old.launches && !has_larger_groups) return Cause::fewer_launches;
  if (now.threads >= old.needed_threads) return std::nullopt;
  if (!strides && any_lowered([&](const Lever& lever) { return !lever.striding_kernels.contains(kernel); }))
    return Cause::fewer_threads;
  if (any_lowered([](const Lever& lever) { return lever.sizes_an_array; })) return Cause::shrinks_an_array;
  return std::nullopt;
}

}  // namespace

std::optional<Objection> objection_to(std::span<const Move> moves, const KernelUses& before, const KernelUses& after,
                                      const std::set<std::string>& striding) {
  for (const auto& [name, old] : before) {
    const KernelUse now = after.contains(name) ? after.at(name) : KernelUse{};
    if (const auto cause = dropped_work(moves, name, old, now, striding.contains(name))) return Objection{*cause, name};
  }
  const bool keeps_sizes = have_same_sizes(before, after);
  if (keeps_sizes && have_same_code(before, after)) return Objection{Cause::no_effect};
  // In a team, another constant's effect on the launches must not pass for this one's.
  const bool cures_the_others = std::ranges::count(moves, Alone::failed, &Move::alone) + 1 == std::ssize(moves);
  for (const Move& move : moves) {
    const bool is_hidden = moves.size() > 1 && move.alone == Alone::objected;
    if (move.lowers && (keeps_sizes || is_hidden)) return Objection{Cause::lowers_a_limit};
    if (move.lever->multiplies_an_index && (keeps_sizes || (is_hidden && !cures_the_others)))
      return Objection{Cause::leaves_grid_behind};
  }
  return std::nullopt;
}

}  // namespace warpsweep::constants
