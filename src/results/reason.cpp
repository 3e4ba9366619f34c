#include "results/reason.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "base/invariant.h"
#include "base/text.h"
#include "base/units.h"

namespace warpsweep {
namespace {

std::string ties_in_words(const Verdict& verdict, const std::vector<Row>& rows, const RowLabels& label) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  for (const std::size_t i : verdict.tied) {
    if (names.size() == most_named - 1 && verdict.tied.size() > most_named) {
      names.push_back(fmt::format("{} more", verdict.tied.size() - names.size()));
      break;
    }
    names.push_back(label(rows[i]));
  }
  if (names.empty()) return "";
  return (verdict.is_open ? ", but noise leaves it open against " : ", tied with ") + listed(names);
}

// The loser's bound, beside the same limit of the winner.
std::string difference_in_words(const Reason& loser, const Reason& winner) {
  const auto floor_us = [&](const Reason& reason) {
    const auto limit = std::ranges::find(reason.limits, loser.bound, &Limit::name);
    return limit == reason.limits.end() ? 0 : limit->floor_us;
  };
  if (floor_us(loser) < 1.2 * floor_us(winner) || floor_us(loser) == 0) return "";
  if (floor_us(winner) > 0)
    return fmt::format(" That limit takes {} there, and {} in the winner.", format_time(floor_us(loser)),
                       format_time(floor_us(winner)));
  return winner.basis.value_or(Basis::stated) == Basis::stated ? "" : " The winner is not held back by that.";
}

std::string loss_in_words(const Row& loser, const Row& winner, const RowLabels& label) {
  const std::string why = loser.explanation().empty() ? "" : ": it " + loser.explanation();
  return fmt::format(" {} is {}{}.{}", label(loser), slower_by(loser.median_us() / winner.median_us()), why,
                     loser.reason && winner.reason ? difference_in_words(*loser.reason, *winner.reason) : "");
}

std::string gain_in_words(const Row& winner, const std::vector<const Row*>& contest, const RowLabels& label) {
  const auto found = std::ranges::find_if(contest, &Row::is_baseline);
  if (found == contest.end() || contest.size() == 1) return "";
  const Row& baseline = **found;
  if (!baseline.is_timed())
    return fmt::format(" What you have, {}, has the status {}.", label(baseline), name_of(baseline.status));
  if (baseline.has_wall_time() != winner.has_wall_time())
    return fmt::format(" What you have, {}, ran no kernel, so its time cannot be compared.", label(baseline));
  if (baseline.rank.fastest && &baseline != &winner && !(baseline.timed().ci_low_us && winner.timed().ci_low_us))
    return fmt::format(" The samples are too few to tell it from what you have, {}.", label(baseline));
  if (baseline.rank.fastest || baseline.median_us() <= winner.median_us())
    return fmt::format(" Nothing is clearly faster than what you have, {}.", label(baseline));
  return fmt::format(" It is {:.2f}× faster than what you have, {}{}.", baseline.median_us() / winner.median_us(),
                     label(baseline), baseline.explanation().empty() ? "" : ", which " + baseline.explanation());
}

bool is_in_doubt(const Row& winner, const std::vector<const Row*>& contest) {
  const auto has_voted = [](const Row* row) { return row->check.agrees_with.has_value(); };
  return winner.check.verified == Verified::none &&
         (winner.check.doubt || std::ranges::count_if(contest, has_voted) > 1);
}

std::string barred_in_words(const Row& winner, const std::vector<const Row*>& contest, const RowLabels& label) {
  const Row* faster = &winner;
  for (const Row* row : contest) {
    if (row->is_timed() && row->check.verified == Verified::none && row->median_us() < faster->median_us())
      faster = row;
  }
  if (faster == &winner) return "";
  return fmt::format(" {} takes {}, but cannot win, since its output is not verified.", label(*faster),
                     format_time(faster->median_us()));
}

std::string energy_in_words(const Verdict& verdict, const std::vector<Row>& rows, const Row& winner,
                            const std::vector<const Row*>& contest) {
  const RowLabels label(contest);
  const auto in_words = [](const Row& row) {
    const Energy& energy = present(row.energy, "a row that may win by its energy has one");
    return fmt::format("{}, in {} at {:.0f} W", format_energy(energy.energy_j), format_time(row.median_us()),
                       energy.watts);
  };
  std::string reason = fmt::format("{} takes the least energy, {}{}.", label(winner), in_words(winner),
                                   ties_in_words(verdict, rows, label));
  const Row* const fastest = std::ranges::min(eligible_among(contest), {}, &Row::median_us);
  reason += fastest == &winner ? " It is also the fastest."
                               : fmt::format(" The fastest, {}, takes {}.", label(*fastest), in_words(*fastest));
  return reason + (is_in_doubt(winner, contest) ? " The winner's output is not verified." : "");
}

}  // namespace

std::string slower_by(double ratio) {
  return ratio < 1.5 ? format_percent(ratio - 1) + " slower" : fmt::format("{:.1f}× slower", ratio);
}

std::vector<const Row*> best_of_each_memory(const std::vector<const Row*>& contest) {
  std::vector<const Row*> timed = eligible_among(contest);
  std::ranges::stable_sort(timed, {}, &Row::cost);
  std::set<std::string> seen;
  std::erase_if(timed, [&](const Row* row) { return !seen.insert(row->memory).second; });
  return timed;
}

std::string reason_for(const Verdict& verdict, const std::vector<Row>& rows, const std::vector<const Row*>& contest) {
  const auto untimed = std::ranges::count(contest, Status::ok, &Row::status);
  const auto is_disputed = [](const Row* row) { return row->check.doubt.cause == DoubtCause::disputed; };
  if (!verdict.best && std::ranges::any_of(contest, is_disputed))
    return "Nobody wins: the variants disagree, and only a reference can tell which are right.";
  if (!verdict.best && std::ranges::any_of(contest, &Row::is_timed))
    return "Nobody wins: no row's energy was measured.";
  if (!verdict.best && untimed > 0)
    return fmt::format(
        "{} of {} passed the check for races and bad accesses. No output was compared, and nothing was timed.", untimed,
        counted(std::ssize(contest), "variant"));
  if (!verdict.best) return "Nobody wins: no variant both ran and gave a right result.";
  const RowLabels label(contest);
  const Row& winner = rows[*verdict.best];
  if (winner.objective == Objective::energy)
    return (verdict.is_complete ? "" : "So far: ") + energy_in_words(verdict, rows, winner, contest);
  const bool is_alone = std::ranges::count_if(contest, &Row::is_timed) == 1;
  std::string reason = fmt::format(fmt::runtime(is_alone ? "{} takes {}{}." : "{} is fastest at {}{}."), label(winner),
                                   format_time(winner.median_us()), ties_in_words(verdict, rows, label));
  if (!winner.explanation().empty()) reason += fmt::format(" It {}.", winner.explanation());
  if (is_in_doubt(winner, contest)) reason += " Its output is not verified.";
  reason += gain_in_words(winner, contest, label) + barred_in_words(winner, contest, label);

  const Row* slowest = *std::ranges::max_element(contest, {}, [&](const Row* row) {
    return row->time && row->has_wall_time() == winner.has_wall_time() ? row->median_us() : 0;
  });
  const std::vector<const Row*> leaders = best_of_each_memory(contest);
  if (leaders.size() > 1 && !leaders[1]->rank.fastest && leaders[1] != slowest && !leaders[1]->explanation().empty())
    reason += loss_in_words(*leaders[1], winner, label);
  if (!slowest->rank.fastest && !slowest->is_baseline && slowest->median_us() > winner.median_us())
    reason += loss_in_words(*slowest, winner, label);
  return verdict.is_complete ? reason : "So far: " + reason;
}

}  // namespace warpsweep
