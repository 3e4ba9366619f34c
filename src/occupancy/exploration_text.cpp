#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/invariant.h"
#include "base/text.h"
#include "base/units.h"
#include "occupancy/bar_chart.h"
#include "occupancy/exploration.h"
#include "occupancy/text_tables.h"

namespace warpsweep::occupancy {
namespace {

std::string target_line(const Answer& answer) {
  const Target& target = answer.query.target;
  const Architecture& architecture = target.architecture;
  std::string line = target.name() + ": ";
  if (target.card) line += architecture.name + ", ";
  line += architecture.family;
  if (target.units) line += ", " + counted(*target.units, "unit");
  const std::int64_t asked = answer.query.usage.sub_group_size;
  const bool offered = std::ranges::count(architecture.sub_group_sizes, asked) > 0;
  line += fmt::format("; a unit holds {} sub-groups of {} threads and {} of shared memory",
                      architecture.sub_groups_per_unit, offered ? asked : architecture.sub_group_sizes.front(),
                      format_bytes(static_cast<double>(architecture.shared.unit_bytes)));
  return line + (architecture.estimate ? "; ~ marks an estimate\n" : "\n");
}

std::string missing_units_line(const Target& target) {
  std::vector<std::string> variants;
  for (const Card& card : cards()) {
    if (card.units && card.name.starts_with(target.name() + "-")) variants.push_back(card.name);
  }
  return fmt::format("Waves need the number of units, which '{}' does not settle: name {}.\n", target.name(),
                     variants.empty() ? "a card or a device" : listed(variants, "or"));
}

std::string query_name(const Query& query) {
  return fmt::format("{}{}{} on {}", query.label, query.label.empty() ? "" : " at ", query.work_group.text(),
                     query.target.name());
}

std::string notes_on(const Answer& answer) {
  std::vector<std::string> notes;
  if (!answer.result) {
    notes.push_back(trimmed(answer.query.error));
  } else if (!answer.result->message.empty()) {
    notes.push_back("cannot launch: " + answer.result->message);
  }
  if (!answer.steps.empty()) notes.push_back(answer.steps.front().text);
  if (const auto& waves = answer.waves) {
    notes.push_back(fmt::format("a grid of {} takes {}; the last is {} full ({} of {})",
                                counted(present(answer.query.grid_groups, "waves are those of a grid"), "group"),
                                counted(waves->count, "wave"), format_percent(waves->last_fill), waves->last_groups,
                                waves->groups_per_wave));
  }
  std::string text;
  for (const std::string& note : notes) text += fmt::format("{}: {}\n", query_name(answer.query), note);
  return text;
}

}  // namespace

std::string exploration_text(const Exploration& exploration, bool charts) {
  std::string targets;
  std::string notes;
  std::set<std::string> said;
  const auto once = [&](const std::string& line) { return said.insert(line).second ? line : ""; };
  for (const Answer& answer : exploration) {
    targets += once(target_line(answer));
    notes += notes_on(answer);
  }
  for (const Answer& answer : exploration) {
    if (answer.query.grid_groups && !answer.query.target.units) notes += once(missing_units_line(answer.query.target));
  }
  std::string limits = limits_table(exploration);
  if (std::ranges::any_of(exploration, [](const Answer& answer) { return answer.result.has_value(); })) {
    limits += "Right of the bar: the groups per unit that each resource alone allows.\n";
  }
  std::vector<std::string> blocks{targets, side_by_side_table(exploration), limits, notes};
  for (const Answer& answer : exploration) {
    if (!charts) break;
    for (const Curve& curve : answer.curves) {
      blocks.push_back(fmt::format("{}, by {}\n{}", query_name(answer.query), curve.axis, bar_chart(curve)));
    }
  }
  std::erase(blocks, "");
  return printable(fmt::to_string(fmt::join(blocks, "\n")));
}

}  // namespace warpsweep::occupancy
