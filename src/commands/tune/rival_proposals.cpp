#include "commands/tune/rival_proposals.h"

#include <algorithm>

#include "analysis/ties.h"

namespace warpsweep {
namespace {

bool has_failed(const Row* row) {
  return row != nullptr && (row->status == Status::wrong_result || row->status == Status::fault);
}

// A lower value of a macro counts only if it is wrong with the program's own launch. Otherwise it may be a capacity.
bool may_be_a_capacity(const capture::Rebuild& rebuild, const SweepEvidence& evidence, const RivalStudy& study) {
  const capture::Geometry& own = evidence.launch.geometry;
  return rebuild.value <= rebuild.own_value && std::ranges::none_of(study.variants, [&](const auto& entry) {
           const auto& other = entry.second.rebuild;
           return other && other->macro == rebuild.macro && other->value == rebuild.value &&
                  entry.second.geometry_for(own) == own && has_failed(row_of(entry.first, evidence.rows));
         });
}

// As where the program was built with -G. No launch bounds would then give what the rivals gain.
bool gains_by_reassembly_alone(const SweepEvidence& evidence, const Row& own) {
  const Row* plain = row_of(unbounded_rival, evidence.rows);
  return plain == nullptr || !has_passed(plain) || own.median_us() > least_gain * plain->median_us();
}

}  // namespace

std::vector<const Row*> rows_of(const std::string& study, const Results& results) {
  std::vector<const Row*> rows;
  for (const Row& row : results.rows) {
    if (row.study == study && (rows.empty() || row.device == rows.front()->device)) rows.push_back(&row);
  }
  return rows;
}

const Row* row_of(const std::string& rival, const std::vector<const Row*>& rows) {
  const auto found = std::ranges::find_if(rows, [&](const Row* row) {
    return std::ranges::any_of(row->parameters, [&](const auto& each) { return each.second.text() == rival; });
  });
  return found == rows.end() ? nullptr : *found;
}

void add_rivals(Proposals& proposals, const SweepEvidence& evidence, const RivalStudy& study) {
  const Row* own = row_of(own_rival, evidence.rows);
  if (proposals.replay != Replay::holds || proposals.tie == Tie::depends_on_timing || own == nullptr ||
      !has_passed(own))
    return;
  if (study.kind == RivalStudy::Kind::bounds && gains_by_reassembly_alone(evidence, *own)) return;
  // The autotuner's choice may be the wrong one, and then so is all that agrees with it.
  for (const std::string& rival : study.listed) {
    if (has_failed(row_of(rival, evidence.rows)))
      return proposals.withdrawn.push_back({Withdrawal::Cause::list_differs, study.variants.at(rival)});
  }
  std::vector<Prospect> found;
  for (const auto& [rival, variant] : study.variants) {
    const Row* row = row_of(rival, evidence.rows);
    if (row && has_passed(row) && !(variant.rebuild && may_be_a_capacity(*variant.rebuild, evidence, study)))
      add_prospect(found, *row, variant, evidence, own);
  }
  // The best shape keeps a place, since other code is likelier to fail in the program.
  keep_the_fastest(found, capture::most_candidates - std::size_t{!proposals.candidates.empty()});
  proposals.candidates.insert(proposals.candidates.begin(), found.begin(), found.end());
  proposals.candidates.resize(std::min(proposals.candidates.size(), capture::most_candidates));
  sort_by_merit(proposals.candidates);
}

}  // namespace warpsweep
