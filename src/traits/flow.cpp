#include "traits/flow.h"

#include <algorithm>

namespace warpsweep::flow {

Name Flow::named(const std::string& text) {
  const auto [entry, is_new] = by_text_.try_emplace(text, names);
  if (is_new) ++names;
  return entry->second;
}

Name Flow::number(std::uint64_t value) {
  const Name name = named(std::to_string(value));
  numbers[name] = value;
  return name;
}

Name Flow::argument(ArgumentPlace place) {
  const auto [entry, is_new] = arguments.try_emplace(place, names);
  if (is_new) ++names;
  return entry->second;
}

Name Flow::compute(Op op, std::vector<Name> operands) {
  const Name result = fresh();
  assign(result, op, std::move(operands));
  return result;
}

void Flow::follow_jumps(const std::vector<Jump>& jumps) {
  for (const Jump& back : jumps) {
    if (back.to_step > back.from_step) {
      guarded.push_back({back.from_step, std::min(back.to_step, steps.size()), {back.condition}});
      continue;
    }
    Stretch& loop = loops.emplace_back(Stretch{back.to_step, back.from_step, {back.condition}});
    for (const Jump& out : jumps) {
      if (out.from_step >= back.to_step && out.from_step <= back.from_step && out.to_step > back.from_step)
        loop.conditions.push_back(out.condition);
    }
  }
}

}  // namespace warpsweep::flow
