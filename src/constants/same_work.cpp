#include "constants/same_work.h"

#include <algorithm>

namespace warpsweep::constants {

std::optional<Objection> objection_to(std::span<const Move> moves, const KernelUses& before, const KernelUses& after,
                                      const std::set<std::string>& striding) {
  using Cause = Objection::Cause;
  const bool lowers = std::ranges::any_of(moves, &Move::lowers);
  const bool keeps_sizes = have_same_sizes(before, after);
  for (const auto& [name, old] : before) {
    const KernelUse now = after.contains(name) ? after.at(name) : KernelUse{};
    // Larger groups may need fewer passes.
    const bool has_larger_groups = !lowers && now.launches > 0 && now.costliest.work_group != old.costliest.work_group;
    if (now.launches < old.launches && !has_larger_groups) return Objection{Cause::fewer_launches, name};
    const auto is_unexplained = [&](const Move& move) {
      return move.lowers && !move.lever->striding_kernels.contains(name);
    };
    if (now.threads >= old.needed_threads) continue;
    if (!striding.contains(name) && std::ranges::any_of(moves, is_unexplained))
      return Objection{Cause::fewer_threads, name};
    if (std::ranges::any_of(moves, [](const Move& move) { return move.lowers && move.lever->sizes_an_array; }))
      return Objection{Cause::shrinks_an_array};
  }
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
